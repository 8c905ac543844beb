import { existsSync } from 'node:fs';
import type { Usage } from '../backends/backend.ts';
import { Failure, type FailureData } from '../core/failure.ts';
import type { ProcessIdentity } from '../core/processes.ts';
import type { BackendName } from '../core/settings.ts';
import { listNames, readCache, readState, statePath } from '../core/state.ts';

export type JobStatus = 'in_progress' | 'held' | 'done' | 'failed' | 'cancelled';

export type Job = {
  id: string;
  /** A consult asks another model; a task is the bridge's. */
  kind: 'consult' | 'task';
  mode: string;
  backend: BackendName;
  title: string;
  /** Who is told of it: a conversation, or a workspace's command line. */
  owner: string;
  conversationId?: string;
  askerModel?: string;
  root?: string;
  /** The same for two requests that ask the same. */
  fingerprint: string;
  /** Jobs in one chat share a thread, and each names the one before it. */
  thread: string;
  position: number;
  previous?: string;
  variables: Record<string, string | undefined>;

  status: JobStatus;
  phase: string;
  instruction?: string;
  createdAt: number;
  queuedAt: number;
  endedAt?: number;
  readAt?: number;
  cancelRequested?: boolean;
  worker?: ProcessIdentity;
  /** Workers started since the job was last queued. */
  workerStarts: number;

  chat?: unknown;
  receipt?: { index: number; value: unknown };
  conversationUrl?: string;
  /** The exact final reply; until then, the end of what has arrived. */
  text: string;
  model: string | null;
  usage?: Usage;
  warnings: string[];
  error?: FailureData;
};

const JOB_ID = /^[0-9a-z]{8,9}-[0-9a-f]{4}$/;

export const jobPath = (id: string, ...inside: string[]): string => statePath('jobs', id, ...inside);

/** An id starts with its time in base 36, so ids sort by age. */
export const parseCreationTime = (id: string): number => parseInt(id, 36);

export const listJobIds = (): string[] => listNames(statePath('jobs')).filter((name) => JOB_ID.test(name));

/** A caller that is killed while it makes a job leaves a folder with no record, which never was a job. */
export const hasRecord = (id: string): boolean => existsSync(jobPath(id, 'job.json'));

export function readJob(id: string): Job {
  const job = JOB_ID.test(id) ? readState<Job>(jobPath(id, 'job.json')) : undefined;
  if (job) return job;
  throw new Failure('not-found', `There is no job ${id}.`, { next: '`dualbrain list` shows the jobs.' });
}

/** For going over many jobs, where a damaged or pruned one must not spoil the rest. */
export function peekJob(id: string): Job | undefined {
  return JOB_ID.test(id) ? readCache<Job>(jobPath(id, 'job.json')) : undefined;
}

export function* readNewestJobs(): Generator<Job> {
  for (const id of listJobIds().reverse()) {
    const job = peekJob(id);
    if (job) yield job;
  }
}
