import type { Operation } from '../core/operation.ts';
import { listRunningJobs, queueFolder } from './indexes.ts';
import type { Job } from './record.ts';
import { makeThrottledRestarter } from './restart.ts';

/**
 * The first job of each chat may run, up to `places` chats, in order of arrival. A job's rank never
 * worsens, so every worker can apply this rule alone, with no lock.
 */
function chooseRunnable(queue: Pick<Job, 'id' | 'thread'>[], slots: number): string[] {
  return queue
    .filter((job, index) => queue.findIndex((other) => other.thread === job.thread) === index)
    .slice(0, slots)
    .map((job) => job.id);
}

export async function waitForSlot(
  op: Operation,
  job: Job,
  slots: number,
  onWait: () => Promise<void>,
): Promise<void> {
  const restart = makeThrottledRestarter();
  const hasSlot = (): boolean => {
    const queue = listRunningJobs().filter(
      ({ kind, backend, children }) => kind === job.kind && backend === job.backend && !children,
    );
    if (chooseRunnable(queue, slots).includes(job.id)) return true;
    for (const other of queue) restart(other);
    return false;
  };
  if (hasSlot()) return;
  await onWait();
  await op.until('earlier jobs to end', hasSlot, { everyMs: 1_000, watching: queueFolder() });
}
