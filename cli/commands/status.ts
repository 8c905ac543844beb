import { Command } from 'commander';
import { readStatus } from '../../src/api/status.ts';
import { authoriseHere, jsonOption, workspaceOption, type CommonOptions } from '../options.ts';
import { print, printJson, printStyled } from '../terminal/print.ts';

export const status = new Command('status')
  .description('show the workspace, the back ends, and the jobs that are running, held or unread')
  .addOption(jsonOption())
  .addOption(workspaceOption())
  .action(async (options: CommonOptions) => {
    const current = await readStatus(await authoriseHere(options));
    if (options.json) return printJson(current);
    const { renderJobsTable } = await import('../terminal/jobs-table.ts');
    const backends =
      current.backends.length > 0 ? `${current.backends.join(', ')} (default: ${current.via})` : 'none';
    print(`workspace: ${current.workspace ?? 'none'}\nback ends: ${backends}\n\n`);
    printStyled(
      current.jobs.length > 0 ? renderJobsTable(current.jobs) : 'No job is running, held or unread.',
    );
  });
