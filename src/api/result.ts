import type { Usage } from '../backends/backend.ts';
import type { FailureData } from '../core/failure.ts';
import type { Job, JobStatus } from '../jobs/record.ts';
import type { EvidenceCache, Review } from '../review/judge.ts';

/** A job as the public contract shows it. */
export type JobResult = Partial<Omit<Review, 'flaky'>> & {
  jobId: string;
  status: JobStatus;
  mode: string;
  backend: string;
  text: string;
  model: string | null;
  conversationUrl: string | null;
  warnings: string[];
  error?: FailureData;
  title: string;
  createdAt: string;
  phase?: string;
  next?: string;
  usage?: Usage;
  targetId: string;
  expectedTurn: number;
};

export const readResult = (job: Job): Promise<JobResult> => resultWith(job, new Map());

export async function readResults(jobs: Job[]): Promise<JobResult[]> {
  const cache: EvidenceCache = new Map();
  const results: JobResult[] = [];
  for (const job of jobs) results.push(await resultWith(job, cache));
  return results;
}

async function resultWith(job: Job, cache: EvidenceCache): Promise<JobResult> {
  const record = publicRecord(job);
  if (job.mode !== 'review' || job.status !== 'done') return record;
  const { judgeReview } = await import('../review/judge.ts');
  const { flaky, ...review } = await judgeReview(job, cache);
  return { ...record, ...review, warnings: [...record.warnings, ...flaky] };
}

function publicRecord(job: Job): JobResult {
  const { id, status, mode, backend, text, model, warnings, error, title, usage } = job;
  return {
    jobId: id,
    status,
    mode,
    backend,
    text,
    model,
    conversationUrl: job.conversationUrl ?? null,
    warnings,
    error,
    title,
    createdAt: new Date(job.createdAt).toISOString(),
    phase: job.phase || undefined,
    next: job.instruction,
    usage,
    targetId: job.thread,
    expectedTurn: job.position,
  };
}
