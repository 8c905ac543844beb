import { Command } from 'commander';
import { belongsTo } from '../../src/consult/caller.ts';
import { Operation } from '../../src/core/operation.ts';
import { findConsult } from '../../src/jobs/find.ts';
import { resumeCollecting } from '../../src/jobs/requeue.ts';
import { follow } from '../follow.ts';
import { authoriseHere, resultOptions, type ResultOptions } from '../options.ts';

export const fetch = new Command('fetch')
  .description('wait for a job’s answer, without sending again (also --fetch, --poll)')
  .argument('[job]', 'its id; by default, this workspace’s latest')
  .action(async (jobId: string | undefined, options: ResultOptions) => {
    const op = new Operation(options.timeout * 1000);
    const caller = await authoriseHere(options);
    const job = findConsult({ jobId }, (candidate) => belongsTo(caller, candidate));
    await resumeCollecting(job);
    await follow(op, job.id, options);
  });
for (const option of resultOptions()) fetch.addOption(option);
