// A test that the agent wrote, saw fail and then removed is in no diff. Only the ledger shows it.
import { getShareableOutput } from '../../evidence/display/shareable-output.ts';
import { describesCode, toCommandKey } from '../../checks/match.ts';
import { excerpt } from '../../core/text.ts';
import type { Evidence } from '../../evidence/run.ts';
import { quoteCommand } from '../../verdict/check-results.ts';
import { askGit } from '../../workspace/git.ts';
import type { ReportedFinding } from '../reply/findings.ts';
import type { Subject } from '../subject.ts';

const MOST_TESTS = 20;
const MOST_NAMES = 8;

/** What a runner adds to a name, or fills into it, is not in the source: `test_a[2]`, `TestA/case`, `adds 1 and 2`. */
const ADDED_BY_RUNNER = /\[.*\]$|\s*\(.*\)$/;
const MAY_BE_GENERATED = /\d|[/\\]/;

/** Findings for the tests that failed since the base was committed, and that nothing shows to be run any more. */
export async function findDroppedTests(
  { workspace: { root }, change: { baseCommit }, evidence, policy }: Subject,
  isRaisedAlready: (name: string) => boolean,
): Promise<ReportedFinding[]> {
  if (evidence.every(({ failingTests }) => failingTests.length === 0)) return [];
  const baseSeconds = baseCommit && (await askGit(root, ['show', '--no-patch', '--format=%ct', baseCommit]));
  const since = Number(baseSeconds ?? 0) * 1000;
  const runs = evidence
    .filter((run) => run.source !== 'reported' && !run.outside && run.startedAt >= since)
    // A finding quotes a test's name, which is subject to the file policy like any other text.
    .filter((run) => getShareableOutput(policy, run) !== undefined);
  const failures = runs.filter((run) => run.failingTests.length > 0 && !describesCode(run));
  const findings = new Map<string, ReportedFinding>();
  for (const failure of failures.slice(-MOST_TESTS)) {
    const after = runs.slice(runs.indexOf(failure) + 1);
    const passes = after.filter(({ outcome }) => outcome === 'passed');
    const later = after.filter((run) => run.tests && toCommandKey(run) === toCommandKey(failure));
    const tests = failure.failingTests.filter(
      (test) => !findings.has(test) && !later.at(-1)?.failingTests.includes(test),
    );
    const latest = later.findLast(describesCode);
    const ranFewer = latest !== undefined && countRun(latest) < countRun(failure);
    for (const test of tests.slice(0, MOST_TESTS)) {
      const name = toSourceName(test);
      // A test that went on to pass was not removed for being red.
      if (isRaisedAlready(name) || passes.some((run) => showsPass(run, name))) continue;
      const isGone = !MAY_BE_GENERATED.test(name) && !(await isInTree(root, name));
      if (isGone || ranFewer) findings.set(test, toFinding(test, failure));
    }
  }
  return [...findings.values()].slice(0, MOST_NAMES);
}

const countRun = ({ tests }: Evidence): number => (tests?.passed ?? 0) + (tests?.failed ?? 0);

/** The test's own name, without the file, class or suite before it. */
function toSourceName(test: string): string {
  const last =
    test
      .replace(ADDED_BY_RUNNER, '')
      .split(/::| [>›] /)
      .at(-1) ?? test;
  return /^[\w.#$]+(\/\S*)?$/.test(last) ? (last.split('/')[0]?.split(/[.#]/).at(-1) ?? last) : last;
}

const showsPass = ({ output }: Evidence, name: string): boolean =>
  output
    .split('\n')
    .some((line) => line.includes(name) && !/skip|todo|pending|ignored|﹣|↓|○/i.test(line.replace(name, '')));

async function isInTree(root: string, name: string): Promise<boolean> {
  // RSpec joins a test's name to its suite's with a space, so the last few words have to be enough.
  const words = name.split(' ').slice(-3).join(' ');
  return (await askGit(root, ['grep', '--untracked', '-I', '-l', '-F', '-e', words])) !== undefined;
}

function toFinding(test: string, failure: Evidence): ReportedFinding {
  return {
    severity: 'major',
    file: /^[^\s:]+\.\w+(?=::| [>›] |:\d)/.exec(test)?.[0] ?? '.',
    line: null,
    quote: '',
    problem: `The test ${JSON.stringify(excerpt(test, 200))} failed in ${quoteCommand(failure)}, and seems to be no longer run.`,
    fix: 'Have it run again and pass, unless the request calls for removing it.',
  };
}
