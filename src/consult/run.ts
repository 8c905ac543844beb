import { messageOf } from '../core/failure.ts';
import { log } from '../egress/log.ts';
import type { JobContext, JobHandler } from '../jobs/run.ts';
import { updateJob } from '../jobs/store.ts';
import { handleConsult } from './handler.ts';
import { handleParentConsult } from './join-children.ts';
import type { Mode } from './mode.ts';

/** The work of a consult's worker: its chat or its children, and whatever its mode does meanwhile. */
export async function runConsult(context: JobContext, mode: Mode): ReturnType<JobHandler> {
  const { job, op } = context;
  if (job.parent !== undefined) return handleConsult(context, mode);
  // The answer is what the job is for, so a fault in the other work is only logged.
  const alongside = mode.workAlongside?.(context).catch((error: unknown) => log(job.id, messageOf(error)));
  const outcome: Awaited<ReturnType<JobHandler>> = job.reused
    ? { text: job.text, model: job.model }
    : await (job.children ? handleParentConsult : handleConsult)(context, mode);
  if (alongside && outcome.status === undefined) {
    await updateJob(job.id, () => ({ phase: 'answered; waiting for the checks', instruction: undefined }));
    await alongside;
    op.signal.throwIfAborted();
  }
  return outcome;
}
