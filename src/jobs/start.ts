import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { errorCodes } from '../core/error-codes.ts';
import { withLock } from '../core/lock.ts';
import { spawnWorker } from '../core/processes.ts';
import { settingVariables, type BackendName } from '../core/settings.ts';
import { listAllOpenJobs, listOpenJobs } from './indexes.ts';
import { jobPath, readJob, type Job } from './record.ts';
import { saveJob, updateJob } from './store.ts';
import { findLatestJobId, markLatest, placeInThread } from './threads.ts';

export type JobRequest = Pick<
  Job,
  | 'kind'
  | 'mode'
  | 'backend'
  | 'title'
  | 'owner'
  | 'conversationId'
  | 'askerModel'
  | 'root'
  | 'fingerprint'
  | 'warnings'
> & {
  session: 'reuse' | 'new';
  /** Stores what the worker needs in the new job's folder. It is called before the record is written. */
  saveInput: (jobId: string) => void;
};

/** Writes the record, then starts its worker. The same request, while still open, joins the earlier job. */
export async function startJob(request: JobRequest): Promise<Job> {
  const { job, joined } = await withLock('queue', () => {
    const duplicate = listOpenJobs(request.owner).find(
      (open) => open.fingerprint === request.fingerprint && !open.cancelRequested,
    );
    return duplicate ? { job: duplicate, joined: true } : { job: createJob(request), joined: false };
  });
  if (!joined) spawnWorker('job', job.id);
  return joined && (job.status === 'held' || isCollectable(job)) ? requeue(job.id) : job;
}

function createJob({ session, saveInput, ...request }: JobRequest): Job {
  const now = Date.now();
  const id = `${now.toString(36)}-${randomBytes(2).toString('hex')}`;
  const previous = session === 'reuse' ? findLatestJobId(request.owner, request.backend) : undefined;
  const job: Job = {
    ...request,
    id,
    ...placeInThread(id, request.backend, previous),
    variables: settingVariables(),
    createdAt: now,
    ...queued(),
    text: '',
    model: null,
  };
  try {
    saveInput(id);
    saveJob(job);
  } catch (error) {
    rmSync(jobPath(id), { recursive: true, force: true });
    throw error;
  }
  markLatest(job);
  return job;
}

function queued(): Pick<Job, 'status' | 'phase' | 'queuedAt' | 'workerStarts'> {
  return { status: 'in_progress', phase: 'starting', queuedAt: Date.now(), workerStarts: 0 };
}

/** Whether a job failed only for now, with an answer that may still be there to collect. */
export const isCollectable = (job: Job): boolean =>
  job.status === 'failed' && job.error !== undefined && errorCodes[job.error.code].retryable === true;

/** Puts a held or collectable job back in the queue. Only a held one, with nothing sent, can change back end. */
export async function requeue(id: string, backend?: BackendName): Promise<Job> {
  const cleared = { error: undefined, endedAt: undefined, readAt: undefined, worker: undefined };
  await withLock('queue', async () => {
    const { status, backend: before, previous } = readJob(id);
    const isMoved = status === 'held' && backend !== undefined && backend !== before;
    const move = isMoved && {
      backend,
      ...placeInThread(id, backend, previous),
      chat: undefined,
      receipt: undefined,
    };
    const requeued = await updateJob(id, (job) => {
      if (job.status !== 'held' && !isCollectable(job)) return undefined;
      // A failed job may carry a cancel request that came too late. It must not stop the answer being collected.
      const cancelRequested = job.status === 'held' && job.cancelRequested;
      return { ...queued(), ...cleared, cancelRequested, ...move };
    });
    if (isMoved) markLatest(requeued);
  });
  spawnWorker('job', id);
  return readJob(id);
}

/** Queues every held job, oldest first. */
export async function replayHeld(backend?: BackendName): Promise<Job[]> {
  const replayed: Job[] = [];
  for (const job of listAllOpenJobs())
    if (job.status === 'held') replayed.push(await requeue(job.id, backend));
  return replayed;
}
