import { Operation } from '../core/operation.ts';
import { isAlive, spawnWorker } from '../core/processes.ts';
import { readJob, type Job } from './record.ts';
import { makeCancellation } from './run.ts';
import { updateJob } from './store.ts';
import { waitForJob } from './wait.ts';

const GRACE_MS = 12_000;

/** Stops a job's turn and its worker: politely first, then by force. A job that has ended stays as it is. */
export async function cancelJob(id: string): Promise<Job> {
  const isLive = ({ status }: Job): boolean => status === 'in_progress' || status === 'held';
  if (!isLive(readJob(id))) return readJob(id);
  const asked = await updateJob(id, (job) => (isLive(job) ? { cancelRequested: true } : undefined));
  // Only a worker talks to a back end, so it takes one to stop the turn.
  if (asked.status === 'in_progress' && !isAlive(asked.worker)) spawnWorker('job', id);
  const job = await waitForJob(new Operation(GRACE_MS), id);
  if (!isLive(job)) return job;
  if (job.status === 'in_progress' && isAlive(job.worker)) process.kill(job.worker.pid, 'SIGKILL');
  return updateJob(id, (latest) =>
    isLive(latest)
      ? { status: 'cancelled', phase: '', text: '', error: makeCancellation().toJSON(), endedAt: Date.now() }
      : undefined,
  );
}
