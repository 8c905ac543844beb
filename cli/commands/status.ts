import { Command } from 'commander';
import { readStatus } from '../../src/api/status.ts';
import { isOpenVikingOn } from '../../src/memory/openviking/enabled.ts';
import { authoriseHere, jsonOption, workspaceOption, type CommonOptions } from '../options.ts';
import { print, printJson, printStyled } from '../terminal/print.ts';

export const status = new Command('status')
  .description('show the workspace, the back ends, and the jobs that are running, held or unread')
  .addOption(jsonOption())
  .addOption(workspaceOption())
  .action(async (options: CommonOptions) => {
    const caller = await authoriseHere(options);
    const current = await readStatus(caller);
    const store = isOpenVikingOn(caller.settings)
      ? await import('../../src/memory/openviking/status.ts')
      : undefined;
    const openviking = await store?.readStoreStatus(caller.workspace?.root, caller.settings);
    if (options.json) return printJson({ ...current, openviking });
    const { renderJobsTable } = await import('../terminal/jobs-table.ts');
    const backends =
      current.backends.length > 0 ? `${current.backends.join(', ')} (default: ${current.via})` : 'none';
    print(`workspace: ${current.workspace ?? 'none'}\nback ends: ${backends}\n\n`);
    if (store && openviking) print(`${store.describeStoreStatus(openviking)}\n\n`);
    printStyled(
      current.jobs.length > 0 ? renderJobsTable(current.jobs) : 'No job is running, held or unread.',
    );
  });
