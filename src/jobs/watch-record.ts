import { existsSync } from 'node:fs';
import type { Operation } from '../core/operation.ts';
import { jobPath, peekJob, type Job } from './record.ts';
import { ownsJob } from './ownership.ts';
import { saveJob } from './store.ts';

/** Resolves once a job is no longer wanted of this worker. Until then, a damaged record is put back as last seen. */
export function watchRecord(op: Operation, job: Job): Promise<boolean> {
  const { id } = job;
  let lastSeen = job;
  const isUnwanted = (): boolean => {
    // A record that is gone was purged, and its worker has nobody left to answer.
    if (!ownsJob(id) || !existsSync(jobPath(id, 'job.json'))) return true;
    const latest = peekJob(id);
    if (latest) lastSeen = latest;
    else saveJob(lastSeen);
    return lastSeen.cancelRequested === true;
  };
  return op.until('a cancellation', isUnwanted, { everyMs: 1_000, watching: jobPath(id) });
}
