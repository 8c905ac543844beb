import { Command } from 'commander';
import { jsonOption, parseAmount, workspaceOption } from '../options.ts';
import type { ProveOptions } from './prove-action.ts';

export const prove = new Command('prove')
  .description(
    'show whether the tests test the change, by running old and new tests on old and new code in a copy',
  )
  .option('--base <ref>', 'compare with the merge base of this and HEAD; by default, as a review does')
  .option('--budget <seconds>', 'the time for taking back one file at a time; 60', parseAmount)
  .option('--again', 'run even if this tree has a result')
  .addOption(jsonOption())
  .addOption(workspaceOption())
  .action(async (options: ProveOptions) => (await import('./prove-action.ts')).runProve(options));
