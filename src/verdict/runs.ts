import { realFolder } from '../workspace/roots.ts';
import { defaultWorkspaceRules, type Settings, type WorkspaceRules } from '../core/settings-schema.ts';
import { excerpt, formatList } from '../core/text.ts';
import { parseStages } from '../evidence/shell/stages.ts';
import { findRunner } from '../evidence/runners/runners.ts';
import type { Evidence } from '../evidence/run.ts';

/** The test evidence's share of a verdict, as sentences. With no failures and no gaps, the tests are in order. */
export type RunsJudgement = {
  failures: string[];
  gaps: string[];
  support: string[];
  flaky: string[];
  /** The ids of the runs that it rests on. */
  runs: string[];
};

const PROSE =
  /\.(md|markdown|rst|adoc)$|(^|\/)(readme|licen[cs]e|copying|changelog|notice|authors)(\.txt)?$/i;
const DOCS_ASSET = /(^|\/)docs?\/(?!.*(requirements|CMakeLists)).*\.(txt|mdx|png|jpe?g|gif|svg)$/i;
const TEST_INPUT = /(^|\/)(tests?|spec|__tests__|fixtures|testdata|__snapshots__)\//i;

export const isDocumentation = (path: string): boolean =>
  (PROSE.test(path) || DOCS_ASSET.test(path)) && !TEST_INPUT.test(path);

export function rulesFor(root: string, { workspaces }: Settings): WorkspaceRules {
  return (
    Object.entries(workspaces).find(([folder]) => realFolder(folder) === root)?.[1] ?? defaultWorkspaceRules()
  );
}

/** Judges a ledger, oldest run first, for a change to `changedFiles`, which are relative to the root. */
export function judgeRuns(
  evidence: Evidence[],
  changedFiles: string[],
  rules: WorkspaceRules,
): RunsJudgement {
  const code = changedFiles.filter((path) => !isDocumentation(path));
  const witnessed = evidence.filter((run) => run.source !== 'reported' && !run.outside);
  // A run with no clear outcome neither undoes a failure nor spoils a pass.
  const decisive = witnessed.filter(
    (run) => run.current && (run.outcome === 'passed' || run.outcome === 'failed'),
  );
  const latest = [...new Map(decisive.map((run) => [commandOf(run), run])).values()].filter(
    (run) => !wasLaunchedWrongly(run, decisive),
  );
  const failed = latest.filter((run) => run.outcome === 'failed' && !failsAsKnown(run, rules));
  const passed = latest.filter((run) => !failed.includes(run));
  const proofs = passed.filter((run) => !run.narrowed && reaches(run, code) && run.tests?.passed !== 0);

  const exemption = exemptionFrom(rules, code);
  const required =
    code.length === 0
      ? []
      : rules.requiredCommands.map((command) => ({ command, run: runOf(command, witnessed, passed) }));
  const gaps = required.flatMap(({ command, run }) =>
    run ? [] : `run \`${command}\` in the workspace’s root: the settings require a current pass of it`,
  );
  if (!exemption && proofs.length + failed.length + gaps.length === 0)
    gaps.push(whatIsMissing(evidence, code));
  const support = [...new Set([...proofs, ...required.flatMap(({ run }) => run ?? [])])];

  return {
    failures: failed.map(describeFailure),
    gaps,
    support: [...support.map(describePass), ...(exemption ? [exemption] : [])],
    flaky: passed
      .filter(
        (run) =>
          run.outcome === 'passed' &&
          decisive.some((other) => commandOf(other) === commandOf(run) && other.outcome === 'failed'),
      )
      .map((run) => `${named(run)} is flaky: it failed and then passed on the same tree`),
    runs: (failed.length > 0 ? failed : support).map((run) => run.id),
  };
}

/** A variable can narrow a run, and is no part of its identity. */
const commandOf = ({ identity, narrowed }: Evidence): string => `${narrowed} ${identity}`;

/** Such as a `pytest` that could import nothing, before a `uv run pytest` that passed. */
function wasLaunchedWrongly(run: Evidence, runs: Evidence[]): boolean {
  if (run.outcome !== 'failed' || run.tests?.passed !== 0) return false;
  const bare = ({ identity }: Evidence): string =>
    parseStages(identity)
      .map(({ text, words }) => (findRunner(text) ? text : words.join(' ')))
      .join(' && ');
  return runs
    .slice(runs.indexOf(run))
    .some((later) => later.outcome === 'passed' && !later.narrowed && bare(later) === bare(run));
}

function exemptionFrom(rules: WorkspaceRules, code: string[]): string | undefined {
  if (code.length === 0) return 'a change to documentation alone needs no test run';
  return rules.requireTests ? undefined : 'the settings ask for no tests in this workspace';
}

/** Runners put the file or suite before a test's name, and users leave it off. */
export function isKnownFailure(test: string, { knownFailures }: WorkspaceRules): boolean {
  return knownFailures.some(
    (known) => test === known || ['> ', '› ', '::'].some((joint) => test.endsWith(joint + known)),
  );
}

function failsAsKnown({ failingTests, allFailuresNamed }: Evidence, rules: WorkspaceRules): boolean {
  return (
    allFailuresNamed && failingTests.length > 0 && failingTests.every((test) => isKnownFailure(test, rules))
  );
}

function reaches({ folders }: Evidence, code: string[]): boolean {
  return folders.some((folder) => folder === '' || code.some((path) => `${path}/`.startsWith(`${folder}/`)));
}

/** The passing run of a required command, which need not be a test: a linter counts by its exit code. */
function runOf(command: string, witnessed: Evidence[], passed: Evidence[]): Evidence | undefined {
  const words = (line: string): string =>
    line
      .replace(/\s2>&1\s*$/, '')
      .replace(/['"]/g, '')
      .trim()
      .split(/\s+/)
      .join(' ');
  // The same words in a subfolder are another command.
  const isInPlace = ({ identity }: Evidence): boolean => !identity.startsWith('cd ') || /\bcd /.test(command);
  const run = witnessed.findLast(
    (candidate) => candidate.current && isInPlace(candidate) && words(candidate.command) === words(command),
  );
  if (run?.outcome === null) return run.exitCode === 0 ? run : undefined;
  return run && passed.find((candidate) => commandOf(candidate) === commandOf(run));
}

/** Names the nearest miss, so that doing as it says gives a proof. */
function whatIsMissing(evidence: Evidence[], code: string[]): string {
  const attempts = evidence.filter((run) => run.outcome !== null && run.status !== 'denied');
  const run = attempts.findLast((attempt) => attempt.started) ?? attempts.at(-1);
  if (!run)
    return 'run the tests: no test run has been witnessed (at a terminal, use `dualbrain run -- COMMAND`; a script that is not named for tests counts once it is in the testCommands setting and has run again)';
  if (run.source === 'reported')
    return `run the tests: ${named(run)} was only reported by the agent, which is no proof`;
  if (run.outside)
    return `run the tests inside the workspace: ${named(run)} ran outside it, or in a folder that a variable names`;
  if (run.narrowed) return `run the tests with no filter: ${named(run)} was narrowed by test name`;
  if (!reaches(run, code))
    return `run the tests of the changed code: ${named(run)} covers only ${formatList(run.folders)}, where no code changed`;
  if (run.status === 'running')
    return `let the tests finish, or run them again: ${named(run)} is still running`;
  if (!run.current)
    return `run the tests again: ${run.staleBecause ?? 'the tree changed'} after ${named(run)}`;
  return `run the tests plainly, or name their command in the testCommands setting and run it again: ${named(run)} proves nothing, since ${run.unknownBecause ?? 'no test passed'}`;
}

const named = (run: Evidence): string => `\`${excerpt(run.command, 120)}\``;

function describeFailure(run: Evidence): string {
  const names = run.failingTests.length > 0 ? `: ${formatList(run.failingTests)}` : '';
  return `make ${named(run)} pass: it failed on this tree (run ${run.id})${names}`;
}

function describePass(run: Evidence): string {
  const count = run.tests?.passed ? `${run.tests.passed} passed, ` : '';
  const apart =
    run.outcome === 'failed' ? `, apart from the known failures ${formatList(run.failingTests)}` : '';
  return `${named(run)} passed on this tree (${count}run ${run.id})${apart}`;
}
