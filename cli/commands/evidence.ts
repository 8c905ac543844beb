import { Command } from 'commander';
import { requireWorkspace } from '../../src/workspace/roots.ts';
import { authoriseHere, jsonOption, workspaceOption, type CommonOptions } from '../options.ts';
import { print, printJson } from '../terminal/print.ts';

export const evidence = new Command('evidence')
  .description('show what ran, how it ended, and whether it still describes this code')
  .addOption(jsonOption())
  .addOption(workspaceOption())
  .action(async (options: CommonOptions) => {
    const caller = await authoriseHere(options);
    const { gatherEvidence } = await import('../../src/evidence/gather.ts');
    const runs = await gatherEvidence(requireWorkspace(caller).root, caller.settings);
    if (options.json) return printJson(runs);
    if (runs.length === 0) {
      return print(
        'No command has been recorded. The agent’s are recorded as it works; for your own, use `dualbrain run -- COMMAND`.',
      );
    }
    const { printEvidence } = await import('../terminal/evidence-table.ts');
    printEvidence(runs);
  });
