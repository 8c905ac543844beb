// A clock that steps back makes a later edit look older than a run, and an earlier edit look newer.
import type { LedgerEntry } from '../ledger/store.ts';
import type { PendingRun } from './pending-run.ts';

/** Hosts round their times to the second. */
const TOLERANCE_MS = 2000;

/** Whether something that is known to have happened after a run has an earlier time. */
export function didClockStepBack({ run, neighbours }: PendingRun): boolean {
  const earliest = run.startedAt - TOLERANCE_MS;
  return Date.now() < earliest || neighbours().later.some(({ startedAt }) => startedAt < earliest);
}

/**
 * A failure whose time is before that of the run that it followed is moved to just after that run. By its own
 * time it would look older than the files that it ran on, and a stale failure does not block.
 */
export function correctFailureTime(pending: PendingRun, entries: LedgerEntry[]): PendingRun {
  const { run, startedBy, endedBy } = pending;
  if (!hasFailed(pending)) return pending;
  const earlier = entries.slice(
    0,
    entries.findIndex(({ id }) => id === run.id),
  );
  const step = Math.max(...earlier.map(({ startedAt }) => startedAt)) - run.startedAt;
  if (step <= TOLERANCE_MS) return pending;
  const shift = step + TOLERANCE_MS;
  return {
    ...pending,
    run: { ...run, startedAt: run.startedAt + shift },
    startedBy: startedBy + shift,
    endedBy: endedBy + shift,
  };
}

export const hasFailed = ({ run }: PendingRun): boolean => run.outcome === 'failed' || Boolean(run.exitCode);
