import { isAlive, spawnWorker } from '../core/processes.ts';
import type { Job } from './record.ts';

const STARTUP_MS = 1_500;

/**
 * Starts a worker for a job in progress that has none, and says whether it did. Callers may race:
 * of several workers, one takes the job and the others leave.
 */
export function restartDeadWorker(job: Job): boolean {
  const justQueued = job.worker === undefined && Math.abs(Date.now() - job.queuedAt) < STARTUP_MS;
  if (job.status !== 'in_progress' || justQueued || isAlive(job.worker)) return false;
  spawnWorker('job', job.id);
  return true;
}

/** `reviveWorker` for a loop that wakes often, but must not start workers faster than they come up. */
export function makeThrottledRestarter(): (job: Job) => void {
  const looked = new Map<string, number>();
  return (job) => {
    if (Date.now() - (looked.get(job.id) ?? 0) < STARTUP_MS) return;
    looked.set(job.id, Date.now());
    restartDeadWorker(job);
  };
}
