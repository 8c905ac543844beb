import { Operation } from '../core/operation.ts';
import { jobPath, peekJob, readJob, type Job } from './record.ts';
import { makeThrottledRestarter } from './restart.ts';

const PICK_UP_MS = 2_000;

/** The job once it is no longer in progress, or as it stands when the operation stops. */
export async function waitForJob(op: Operation, id: string, onProgress?: (job: Job) => void): Promise<Job> {
  const restart = makeThrottledRestarter();
  const ended = (): Job | undefined => {
    const job = readJob(id);
    if (job.status !== 'in_progress') return job;
    restart(job);
    onProgress?.(job);
    return undefined;
  };
  try {
    return await op.until('the job to end', ended, { everyMs: 500, watching: jobPath(id) });
  } catch (error) {
    if (error !== op.signal.reason) throw error;
    return readJob(id);
  }
}

/** Whether a caller takes a job's end within a moment, as one that was waiting does. */
export function isPickedUp({ id, status }: Job): Promise<boolean> {
  const taken = (): boolean => {
    const latest = peekJob(id);
    return latest?.status !== status || latest.readAt !== undefined;
  };
  return new Operation(PICK_UP_MS)
    .until('a caller', taken, { everyMs: 500, watching: jobPath(id) })
    .catch(() => false);
}
