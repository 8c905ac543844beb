import { existsSync } from 'node:fs';
import * as v from 'valibot';
import { failureShape } from '../core/error-codes.ts';
import { Failure } from '../core/failure.ts';
import { listNames } from '../core/files.ts';
import type { BackendName } from '../core/settings.ts';
import {
  defineStateFile,
  optionalBoolean,
  optionalNumber,
  optionalString,
  stringList,
} from '../core/state-file.ts';
import { statePath } from '../core/state.ts';

export const usageShape = v.object({
  inputTokens: v.number(),
  outputTokens: v.number(),
  cachedTokens: v.number(),
  thinkingTokens: v.number(),
});
export const processShape = v.object({ pid: v.number(), started: v.string() });

const backendShape = v.custom<BackendName>((name) => typeof name === 'string');

const childShape = v.object({
  id: v.string(),
  backend: backendShape,
  title: v.string(),
  /** The job whose chat it continues. */
  previous: optionalString,
  /** It had answered when its parent last ended, so its reply is part of the parent's result. */
  answered: optionalBoolean,
});

const jobShape = v.object({
  id: v.string(),
  /** A consult asks another model; a task is the bridge's. */
  kind: v.picklist(['consult', 'task']),
  mode: v.string(),
  backend: backendShape,
  title: v.string(),
  /** Who is notified of it: a conversation, or a workspace's command line. */
  owner: v.string(),
  conversationId: optionalString,
  askerModel: optionalString,
  /** `--model` and `--effort`, by the back end that they were given for. A job that is moved leaves them behind. */
  choices: v.optional(v.record(v.string(), v.object({ model: optionalString, effort: optionalString }))),
  pictures: v.optional(v.array(v.object({ path: v.string(), mediaType: v.string(), bytes: v.number() }))),
  root: optionalString,
  /** Equal for two requests with the same content. */
  fingerprint: v.string(),
  /** Jobs in one chat share a thread. `position` counts them from 1. */
  thread: v.string(),
  position: v.number(),
  /** The job that this one follows. If the two have different back ends, one of them has been moved. */
  previous: optionalString,
  /** A job with children sends nothing itself. It waits for them, and joins their replies into one result. */
  children: v.optional(v.array(childShape)),
  /** Only a parent is listed, announced or fetched. Its children are reached through it. */
  parent: optionalString,
  /** The variables that overrode settings when it was started. */
  variables: v.record(v.string(), optionalString),

  status: v.picklist(['in_progress', 'held', 'done', 'failed', 'cancelled']),
  phase: v.string(),
  instruction: optionalString,
  createdAt: v.number(),
  queuedAt: v.number(),
  endedAt: optionalNumber,
  readAt: optionalNumber,
  cancelRequested: optionalBoolean,
  /** It sent nothing, and holds an earlier job's answer. */
  reused: v.optional(v.literal(true)),
  worker: v.optional(processShape),
  /** Workers started since the job was last queued. */
  workerStarts: v.number(),

  chat: v.optional(v.unknown()),
  receipt: v.optional(v.object({ index: v.number(), value: v.unknown() })),
  conversationUrl: optionalString,
  /** The exact final reply; until then, the end of what has arrived. */
  text: v.string(),
  model: v.nullable(v.string()),
  usage: v.optional(usageShape),
  warnings: stringList,
  error: v.optional(failureShape),
});

export type Job = v.InferInput<typeof jobShape>;
export type JobStatus = Job['status'];

export type Child = v.InferInput<typeof childShape>;

export const jobFile = defineStateFile(jobShape);

const JOB_ID = /^[0-9a-z]{8,9}-[0-9a-f]{4}$/;

export const jobPath = (id: string, ...inside: string[]): string => statePath('jobs', id, ...inside);

/** An id starts with its time in base 36, so ids sort by age. */
export const parseCreationTime = (id: string): number => parseInt(id, 36);

export function makeJobId(): string {
  const id = `${Date.now().toString(36)}-${crypto.randomUUID().slice(0, 4)}`;
  return existsSync(jobPath(id)) ? makeJobId() : id;
}

export const listJobIds = (): string[] => listNames(statePath('jobs')).filter((name) => JOB_ID.test(name));

/** The record is written last. A folder without one was left by a caller that died, and is not a job. */
export const hasRecord = (id: string): boolean => existsSync(jobPath(id, 'job.json'));

export function readJob(id: string): Job {
  const job = JOB_ID.test(id) ? jobFile.read(jobPath(id, 'job.json')) : undefined;
  if (job) return job;
  throw new Failure('not-found', `There is no job ${id}.`, { next: '`dualbrain list` shows the jobs.' });
}

/** For going over many jobs, where a damaged or pruned one must not spoil the rest. */
export function peekJob(id: string): Job | undefined {
  return JOB_ID.test(id) ? jobFile.peek(jobPath(id, 'job.json')) : undefined;
}

/** The job itself or, for a child, its parent. */
export function readTopJob(id: string): Job {
  const job = readJob(id);
  return job.parent === undefined ? job : readJob(job.parent);
}

/** A child's record is written by its parent's worker, so it may not exist yet. */
export const peekChildren = ({ children = [] }: Job): Job[] =>
  children.flatMap(({ id }) => peekJob(id) ?? []);

export function* readNewestJobs(): Generator<Job> {
  for (const id of listJobIds().reverse()) {
    const job = peekJob(id);
    if (job && job.parent === undefined) yield job;
  }
}

/** The children that had no answer when their parent last ended. */
export function listUnanswered({ children = [] }: Job): { id: string; title: string; cause: string }[] {
  return children
    .filter(({ answered }) => !answered)
    .map(({ id, title }) => ({ id, title, cause: peekJob(id)?.error?.message ?? 'It did not end.' }));
}
