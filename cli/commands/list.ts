import { Command } from 'commander';
import { readResults } from '../../src/api/result.ts';
import { hasRecord, listJobIds, peekJob, type Job } from '../../src/jobs/record.ts';
import { restartDeadWorker } from '../../src/jobs/restart.ts';
import { jsonOption, parseAmount, type CommonOptions } from '../options.ts';
import { printJson, printNote, printStyled } from '../terminal/print.ts';

const TABLE_ROWS = 20;

export const list = new Command('list')
  .description('list the jobs, newest first')
  .option('--limit <count>', `how many; by default ${TABLE_ROWS}, or all with --json`, parseAmount)
  .addOption(jsonOption())
  .action(async ({ json, limit = json ? Infinity : TABLE_ROWS }: CommonOptions & { limit?: number }) => {
    const jobs: Job[] = [];
    for (const id of listJobIds().filter(hasRecord).reverse()) {
      if (jobs.length >= limit) break;
      const job = peekJob(id);
      if (!job) printNote(`warning: the record of job ${id} is damaged, and is left out.`);
      else if (job.parent === undefined) jobs.push(job);
    }
    for (const job of jobs) restartDeadWorker(job);
    const results = await readResults(jobs);
    if (json) return printJson(results);
    const { renderJobsTable } = await import('../terminal/jobs-table.ts');
    printStyled(results.length > 0 ? renderJobsTable(results) : 'There are no jobs yet.');
  });
