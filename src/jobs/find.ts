import { Failure } from '../core/failure.ts';
import { readNewestJobs, readTopJob, type Job } from './record.ts';

export type JobQuery = { jobId?: string; targetId?: string; conversationUrl?: string; expectedTurn?: number };

const parseChatId = (url: string | undefined): string | undefined =>
  url
    ?.replace(/[?#].*/, '')
    .split('/')
    .findLast(Boolean);

/** The consult that a query names; where it names no chat, the latest of those that `isMine` accepts. */
export function findConsult(query: JobQuery, isMine: (job: Job) => boolean): Job {
  const { jobId, targetId, conversationUrl, expectedTurn } = query;
  if (jobId !== undefined) return readTopJob(jobId);
  const matches = (job: Job): boolean =>
    job.kind === 'consult' &&
    (targetId === undefined || job.thread === targetId) &&
    (conversationUrl === undefined || parseChatId(job.conversationUrl) === parseChatId(conversationUrl)) &&
    (expectedTurn === undefined || job.position === expectedTurn) &&
    (targetId !== undefined || conversationUrl !== undefined || isMine(job));
  for (const job of readNewestJobs()) if (matches(job)) return job;
  throw new Failure('not-found', 'No consult matches, so there is nothing to fetch.', {
    next: 'Give the job id that the consult returned; `dualbrain list` shows them all.',
  });
}
