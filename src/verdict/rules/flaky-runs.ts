import type { RunRuleFacts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';
import { findLatestRuns, quoteCommand, toCommandKey } from '../runs.ts';

/** A command that failed and then passed on one tree counts as passed, but the user is warned. */
export function reportFlakyRuns(facts: RunRuleFacts): Reason[] {
  const { decisive, passed } = findLatestRuns(facts);
  const everFailed = new Set(decisive.filter(({ outcome }) => outcome === 'failed').map(toCommandKey));
  return passed
    .filter((run) => run.outcome === 'passed' && everFailed.has(toCommandKey(run)))
    .map((run) =>
      makeReason('run-flaky', `${quoteCommand(run)} is flaky: it failed and then passed on the same tree`, {
        isWarning: true,
      }),
    );
}
