import { classifyRun, toCommandKey } from '../../checks/match.ts';
import type { Evidence } from '../../evidence/run.ts';
import { quoteCommand } from '../check-results.ts';
import type { RunRuleFacts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

/** A command that failed and then passed on one tree counts as passed, but the user is warned. */
export function reportFlakyRuns({ evidence }: RunRuleFacts): Reason[] {
  const runs = evidence.filter(({ current }) => current);
  const latest = new Map(
    runs.filter((run) => classifyRun(run)?.result !== 'unknown').map((run) => [toCommandKey(run), run]),
  );
  return [...latest]
    .filter(
      ([key, run]) =>
        hasResult(run, 'passed') &&
        runs.some((other) => toCommandKey(other) === key && isRealFailure(other, run)),
    )
    .map(([, run]) =>
      makeReason('run-flaky', `${quoteCommand(run)} is flaky: it failed and then passed on the same tree`, {
        isWarning: true,
      }),
    );
}

const hasResult = (run: Evidence, result: 'passed' | 'failed'): boolean =>
  classifyRun(run)?.result === result;

/** A bare `pytest` that could import nothing, before a `uv run pytest` that passed, was only launched wrongly. */
const isRealFailure = (run: Evidence, pass: Evidence): boolean =>
  hasResult(run, 'failed') && (run.identity === pass.identity || Boolean(run.tests?.passed));
