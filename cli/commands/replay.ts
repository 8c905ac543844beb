import { Command } from 'commander';
import { readResults } from '../../src/api/result.ts';
import { chooseBackend } from '../../src/backends/traits.ts';
import { Failure } from '../../src/core/failure.ts';
import { loadSettings, type BackendName } from '../../src/core/settings.ts';
import { readTopJob, type Job } from '../../src/jobs/record.ts';
import { canRetry, replayHeld, retryJob } from '../../src/jobs/requeue.ts';
import { jsonOption, type CommonOptions } from '../options.ts';
import { print, printJson } from '../terminal/print.ts';

export const replay = new Command('replay')
  .description('send the jobs that are held')
  .argument('[job]', 'only this one; for a review in parts or a panel, the chats that got no answer')
  .option('--via <backend>', 'move them to another enabled back end')
  .addOption(jsonOption())
  .action(async (id: string | undefined, { via, json }: CommonOptions & { via?: string }) => {
    const backend = via === undefined ? undefined : chooseBackend(loadSettings(), via);
    const jobs = id === undefined ? await replayHeld(backend) : [await replayOne(id, backend)];
    if (json) return printJson(await readResults(jobs));
    if (jobs.length === 0) print('No job is held.');
    for (const job of jobs)
      print(`Sending via ${job.backend}: \`dualbrain fetch ${job.id}\` gets the answer.`);
  });

function replayOne(id: string, backend: BackendName | undefined): Promise<Job> {
  const job = readTopJob(id);
  const { status } = job;
  if (canRetry(job)) return retryJob(id, backend);
  throw new Failure('usage', `Job ${id} is ${status}, and only a held job can be sent.`, {
    next: `Run \`dualbrain fetch ${id}\`.`,
  });
}
