import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { errorCodes } from '../core/error-codes.ts';
import { withLock } from '../core/lock.ts';
import { spawnWorker } from '../core/processes.ts';
import { settingVariables, type BackendName } from '../core/settings.ts';
import { readCache, statePath, writeState } from '../core/state.ts';
import { writeJobInput } from './input.ts';
import { listAllOpenJobs, listOpenJobs } from './indexes.ts';
import { jobPath, peekJob, readJob, type Job } from './record.ts';
import { saveJob, updateJob } from './store.ts';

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
  /** All that the worker needs to know, which it gets back from `readBrief`. */
  input: object;
};

type LatestJobs = Partial<Record<BackendName, string>>;

const latestPath = (owner: string): string => statePath('owners', owner, 'latest.json');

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

function createJob({ session, input, ...request }: JobRequest): Job {
  const now = Date.now();
  const id = `${now.toString(36)}-${randomBytes(2).toString('hex')}`;
  const latest = readCache<LatestJobs>(latestPath(request.owner)) ?? {};
  const previous = session === 'reuse' ? peekJob(latest[request.backend] ?? '') : undefined;
  const job: Job = {
    ...request,
    id,
    thread: previous?.thread ?? id,
    position: (previous?.position ?? 0) + 1,
    previous: previous?.id,
    variables: settingVariables(),
    createdAt: now,
    ...queued(),
    text: '',
    model: null,
  };
  try {
    writeJobInput(id, input);
    saveJob(job);
  } catch (error) {
    rmSync(jobPath(id), { recursive: true, force: true });
    throw error;
  }
  writeState(latestPath(request.owner), { ...latest, [request.backend]: id });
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
  const unthreaded = { thread: id, position: 1, previous: undefined, chat: undefined, receipt: undefined };
  await withLock('queue', () =>
    updateJob(id, (job) => {
      if (job.status !== 'held' && !isCollectable(job)) return undefined;
      const moved = job.status === 'held' && backend !== undefined && backend !== job.backend;
      // A cancel that came too late to stop a job must not stop the collecting of its answer.
      const cancelRequested = job.status === 'held' && job.cancelRequested;
      return { ...queued(), ...cleared, cancelRequested, ...(moved && { backend, ...unthreaded }) };
    }),
  );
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
