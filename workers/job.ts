import { readResult } from '../src/api/result.ts';
import { saveArtifact } from '../src/api/artifact.ts';
import { loadSettings, type Settings } from '../src/core/settings.ts';
import { notifyDesktop } from '../src/jobs/notify.ts';
import { pruneJobs } from '../src/jobs/prune.ts';
import type { Job } from '../src/jobs/record.ts';
import { runJob, type JobHandler } from '../src/jobs/run.ts';
import { isPickedUp } from '../src/jobs/wait.ts';
import { runWorker } from './run-worker.ts';

const handlers: Record<Job['kind'], () => Promise<JobHandler>> = {
  consult: async () => (await import('../src/consult/handler.ts')).handleConsult,
  task: async () => (await import('../src/bridge/handler.ts')).handleTask,
};

runWorker(async (id) => {
  const job = await runJob(id, async (context) => (await handlers[context.job.kind]())(context));
  if (!job || job.status === 'cancelled') return;
  // Housekeeping waits for the caller, whose answer it would otherwise slow.
  const unattended = job.kind === 'consult' && !(await isPickedUp(job));
  const settings = loadSettings();
  if (unattended && settings.notify) await notifyDesktop(job);
  if (job.kind === 'consult' && job.status === 'done') await keep(job, settings);
  pruneJobs(settings.jobDays);
});

async function keep(job: Job, settings: Settings): Promise<void> {
  if (job.mode === 'review' && job.conversationId !== undefined) saveArtifact(job, await readResult(job));
  if (job.root) await (await import('../src/memory/update.ts')).updateMemory(job.root, settings);
}
