// The work of a job that has children: start them, wait for them, and report how far they are.
import { getTraits } from '../backends/traits.ts';
import { hasCode } from '../core/failure.ts';
import { spawnWorker } from '../core/processes.ts';
import { cancelJob } from './cancel.ts';
import { hasRecord, peekChildren, peekJob, type Child, type Job } from './record.ts';
import { makeQueuedFields } from './requeue.ts';
import type { JobContext } from './run.ts';
import { saveJob, updateJob } from './store.ts';
import { placeInThread } from './threads.ts';
import { waitForJob } from './wait.ts';

/** Returns the children once none is in progress, in the parent's order. It is safe to repeat after a crash. */
export async function runChildren({ op, job }: JobContext): Promise<Job[]> {
  const entries = job.children ?? [];
  try {
    op.signal.throwIfAborted();
    for (const [index, child] of entries.entries()) if (!hasRecord(child.id)) startChild(job, child, index);
    const report = makeProgressReporter(job);
    const children = await Promise.all(entries.map(({ id }) => waitForJob(op, id, report).finally(report)));
    op.signal.throwIfAborted();
    return children;
  } catch (error) {
    // A worker that has lost the job is stopped in the same way, and must leave the children to the new owner.
    if (hasCode(error, 'cancelled') && peekJob(job.id)?.cancelRequested) {
      await Promise.all(peekChildren(job).map(({ id }) => cancelJob(id)));
    }
    throw error;
  }
}

function startChild(parent: Job, { id, backend, title, previous }: Child, index: number): void {
  const place = placeInThread(id, backend, previous);
  const queued = makeQueuedFields();
  saveJob({
    ...parent,
    ...queued,
    ...place,
    id,
    backend,
    title,
    parent: parent.id,
    children: undefined,
    // A person has one clipboard. The queue runs one job of a thread at a time, so sharing a thread orders them.
    thread: getTraits(backend).needsPerson && previous === undefined ? parent.id : place.thread,
    queuedAt: queued.queuedAt + index,
    worker: undefined,
    instruction: undefined,
    text: '',
    model: null,
    usage: undefined,
    warnings: [],
  });
  spawnWorker('job', id);
}

/** Callers wait on the parent alone, so it shows how many children have ended, and what one needs of the user. */
function makeProgressReporter(parent: Job): () => void {
  let reported = '';
  return () => {
    const children = peekChildren(parent);
    const running = children.filter(({ status }) => status === 'in_progress');
    const waiting = running.find(({ instruction }) => instruction !== undefined);
    const current = waiting ?? running[0];
    if (!current) return;
    const progress = {
      phase: `${children.length - running.length} of ${children.length} chats ended; ${current.title}: ${current.phase}`,
      instruction: waiting && `For ${waiting.title}: ${waiting.instruction}`,
    };
    if (JSON.stringify(progress) === reported) return;
    reported = JSON.stringify(progress);
    // Progress is only a display. A write that fails must not end the job.
    updateJob(parent.id, ({ status }) => (status === 'in_progress' ? progress : undefined)).catch(() => {});
  };
}
