// The ledger in short, as both the reviewer and `dualbrain evidence` show it.
import type { Evidence, TestCounts } from '../run.ts';

const MOST_TESTS = 12;
const MOST_OTHERS = 12;

export type Summary = { tests: Evidence[]; others: Evidence[]; leftOut: number };

/** The latest run of each test command, failures first, then the latest other commands, oldest first. */
export function summarise(evidence: Evidence[]): Summary {
  const runs = evidence.filter(({ outcome }) => outcome !== null);
  // Neither a report nor an unclear run may hide a witnessed result for this very tree.
  const slot = ({ identity, source, outcome, current }: Evidence): string =>
    [identity, source === 'reported', current && outcome !== 'unknown'].join();
  const latest = [...new Map(runs.map((run) => [slot(run), run])).values()];
  const superseded = (run: Evidence): boolean =>
    !(run.current && run.outcome !== 'unknown') &&
    latest.some(
      (other) =>
        other.identity === run.identity &&
        other.source !== 'reported' &&
        runs.indexOf(other) > runs.indexOf(run),
    );
  const rank = ({ outcome, current }: Evidence): number =>
    Number(outcome !== 'failed') * 2 + Number(!current);
  const tests = latest
    .filter((run) => !superseded(run))
    .sort((a, b) => rank(a) - rank(b) || b.startedAt - a.startedAt)
    .slice(0, MOST_TESTS);
  const others = evidence.filter(({ outcome }) => outcome === null).slice(-MOST_OTHERS);
  return { tests, others, leftOut: evidence.length - tests.length - others.length };
}

export function formatCounts(tests: TestCounts | null): string {
  const kinds = ['failed', 'passed', 'skipped'] as const;
  return kinds.flatMap((kind) => (tests?.[kind] ? `${tests[kind]} ${kind}` : [])).join(', ');
}

export function formatExit({ status, exitCode }: Evidence): string {
  if (status !== 'finished') return status;
  return exitCode === null ? 'exit code unknown' : `exit ${exitCode}`;
}
