import { withLock } from '../core/lock.ts';
import { keepIndexed } from './indexes.ts';
import { jobFile, jobPath, readJob, type Job } from './record.ts';

export function saveJob(job: Job): void {
  keepIndexed(job, () => jobFile.write(jobPath(job.id, 'job.json'), job));
}

/** Changes a record, one writer at a time. `change` returns nothing to leave it as it is. */
export function updateJob(id: string, change: (job: Job) => Partial<Job> | undefined): Promise<Job> {
  return withLock(`job-${id}`, () => {
    const job = readJob(id);
    const changes = change(job);
    if (!changes) return job;
    const changed = { ...job, ...changes };
    saveJob(changed);
    return changed;
  });
}

/** Notes that a job's end has reached its caller, so that hooks stop mentioning it. */
export async function markRead({ id, status, readAt }: Job): Promise<void> {
  if (status === 'in_progress' || readAt !== undefined) return;
  await updateJob(id, (job) => (job.status === status ? { readAt: Date.now() } : undefined));
}
