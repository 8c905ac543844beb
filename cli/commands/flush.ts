import { Command } from 'commander';
import { listConversations } from '../../src/conversations/store.ts';
import { asFailure } from '../../src/core/failure.ts';
import { loadSettings, type Settings } from '../../src/core/settings.ts';
import { plural } from '../../src/core/text.ts';
import { listRunningJobs } from '../../src/jobs/indexes.ts';
import { pruneJobs } from '../../src/jobs/prune.ts';
import { replayHeld } from '../../src/jobs/requeue.ts';
import { restartDeadWorker } from '../../src/jobs/restart.ts';
import { jsonOption, type CommonOptions } from '../options.ts';
import { print, printFailure, printJson } from '../terminal/print.ts';

export const flush = new Command('flush')
  .description(
    'restart dead workers, send held jobs, capture every transcript, and summarise turns into digests',
  )
  .addOption(jsonOption())
  .action(async ({ json }: CommonOptions) => {
    const settings = loadSettings();
    const recovered = listRunningJobs()
      .filter(restartDeadWorker)
      .map((job) => job.id);
    const replayed = (await replayHeld()).map((job) => job.id);
    const captured = await captureAll(settings);
    pruneJobs(settings.jobDays);
    if (json) return printJson({ recovered, replayed, captured });
    print(
      `Restarted ${plural(recovered.length, 'worker')}, queued ${plural(replayed.length, 'held job')} and captured ${plural(captured, 'conversation')}.`,
    );
  });

/** Returns how many conversations were captured. A fault in one is reported, and the rest go on. */
async function captureAll(settings: Settings): Promise<number> {
  const [{ captureConversation }, { noteConversation, updateMemory }] = await Promise.all([
    import('../../src/evidence/gather.ts'),
    import('../../src/memory/update.ts'),
  ]);
  const report = (error: unknown): void => printFailure(asFailure(error));
  const roots = new Set<string>();
  let captured = 0;
  for (const conversation of listConversations()) {
    await captureConversation(conversation, settings).then(() => captured++, report);
    const root = await noteConversation(conversation, settings).catch(report);
    if (root) roots.add(root);
  }
  for (const root of roots) await updateMemory(root, settings, { summariseAll: true }).catch(report);
  return captured;
}
