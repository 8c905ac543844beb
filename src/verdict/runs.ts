// What several rules need to know of the ledger.
import type { WorkspaceRules } from '../core/settings-schema.ts';
import { excerpt, formatList } from '../core/text.ts';
import type { Evidence } from '../evidence/run.ts';
import { findRunner } from '../evidence/runners/runners.ts';
import { parseStages } from '../evidence/shell/stages.ts';
import { listChangedCode } from './documentation.ts';
import type { RunRuleFacts } from './facts.ts';
import { makeReason, type Reason } from './reasons.ts';

export type LatestRuns = {
  /** Every current, witnessed run that passed or failed, oldest first. */
  decisive: Evidence[];
  /** The latest run of each command, divided by result. One with only known failures counts as passed. */
  failed: Evidence[];
  passed: Evidence[];
};

export const isWitnessed = (run: Evidence): boolean => run.source !== 'reported' && !run.outside;

export function findLatestRuns({ evidence, rules }: RunRuleFacts): LatestRuns {
  // A run with no clear outcome is left out, so that it replaces neither a failure nor a pass.
  const decisive = evidence.filter(
    (run) => isWitnessed(run) && run.current && (run.outcome === 'passed' || run.outcome === 'failed'),
  );
  const latest = [...new Map(decisive.map((run) => [toCommandKey(run), run])).values()].filter(
    (run) => !wasLaunchedWrongly(run, decisive),
  );
  const failed = latest.filter((run) => run.outcome === 'failed' && !hasOnlyKnownFailures(run, rules));
  return { decisive, failed, passed: latest.filter((run) => !failed.includes(run)) };
}

/** An environment variable can filter tests, so a filtered run must not replace a full run of the same command. */
export const toCommandKey = ({ identity, narrowed }: Evidence): string => `${narrowed} ${identity}`;

/** Such as a `pytest` that could import nothing, before a `uv run pytest` that passed. */
function wasLaunchedWrongly(run: Evidence, runs: Evidence[]): boolean {
  if (run.outcome !== 'failed' || run.tests?.passed !== 0) return false;
  const withoutLauncher = ({ identity }: Evidence): string =>
    parseStages(identity)
      .map(({ text, words }) => (findRunner(text) ? text : words.join(' ')))
      .join(' && ');
  return runs
    .slice(runs.indexOf(run))
    .some(
      (later) =>
        later.outcome === 'passed' && !later.narrowed && withoutLauncher(later) === withoutLauncher(run),
    );
}

/** Runners put the file or suite before a test's name, and users leave it off, so the end of a name is enough. */
export function isKnownFailure(test: string, { knownFailures }: WorkspaceRules): boolean {
  return knownFailures.some(
    (known) => test === known || ['> ', '› ', '::'].some((separator) => test.endsWith(separator + known)),
  );
}

function hasOnlyKnownFailures({ failingTests, allFailuresNamed }: Evidence, rules: WorkspaceRules): boolean {
  return (
    allFailuresNamed && failingTests.length > 0 && failingTests.every((test) => isKnownFailure(test, rules))
  );
}

export function coversAny({ folders }: Evidence, paths: string[]): boolean {
  return folders.some((folder) => folder === '' || paths.some((path) => `${path}/`.startsWith(`${folder}/`)));
}

/** The passes that count for the changed code: not filtered, in the right folder, and with some test that ran. */
export function findFullPasses(facts: RunRuleFacts): Evidence[] {
  const code = listChangedCode(facts);
  return findLatestRuns(facts).passed.filter(
    (run) => !run.narrowed && coversAny(run, code) && run.tests?.passed !== 0,
  );
}

export const quoteCommand = (run: Evidence): string => `\`${excerpt(run.command, 120)}\``;

export function describePass(run: Evidence): Reason {
  const count = run.tests?.passed ? `${run.tests.passed} passed, ` : '';
  const apart =
    run.outcome === 'failed' ? `, apart from the known failures ${formatList(run.failingTests)}` : '';
  return makeReason(
    'run-passed',
    `${quoteCommand(run)} passed on this tree (${count}run ${run.id})${apart}`,
    { runId: run.id },
  );
}
