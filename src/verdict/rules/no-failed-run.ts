import { formatList } from '../../core/text.ts';
import type { RunRuleFacts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';
import { findLatestRuns, quoteCommand } from '../runs.ts';

/** The latest run of each test command on this tree must not have failed. */
export function requireNoFailedRun(facts: RunRuleFacts): Reason[] {
  return findLatestRuns(facts).failed.map((run) => {
    const names = run.failingTests.length > 0 ? `: ${formatList(run.failingTests)}` : '';
    const text = `make ${quoteCommand(run)} pass: it failed on this tree (run ${run.id})${names}`;
    return makeReason('run-failed', text, { runId: run.id });
  });
}
