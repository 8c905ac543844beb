import { Command } from 'commander';
import { excerpt, formatDuration, plural } from '../../src/core/text.ts';
import type { Evidence } from '../../src/evidence/run.ts';
import { formatCounts, formatExit, summarise } from '../../src/evidence/display/summary.ts';
import { requireWorkspace } from '../../src/workspace/roots.ts';
import { authoriseHere, jsonOption, workspaceOption, type CommonOptions } from '../options.ts';
import { print, printJson, printStyled } from '../terminal/print.ts';
import type { Cell } from '../terminal/table.ts';

const STYLES = { passed: 'green', failed: 'red', unknown: 'yellow' } as const;
const MOST_NAMES = 5;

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
    const { renderTable } = await import('../terminal/table.ts');
    const { tests, others, leftOut } = summarise(runs);
    printStyled(
      renderTable(
        ['ID', 'AGE', 'OUTCOME', 'TESTS', 'FRESHNESS', 'COMMAND'],
        [...tests, ...others].map(toRow),
      ),
    );
    const notes = tests.flatMap(listNotes);
    if (leftOut > 0) notes.push(`Not shown: ${plural(leftOut, 'earlier command')}. --json gives them all.`);
    if (notes.length > 0) print(`\n${notes.join('\n')}`);
  });

function toRow(run: Evidence): Cell[] {
  const freshness = run.source === 'reported' ? 'reported' : run.outside ? 'outside' : 'stale';
  return [
    run.id,
    formatDuration(Date.now() - run.startedAt),
    run.outcome ? { text: run.outcome, style: STYLES[run.outcome] } : formatExit(run),
    formatCounts(run.tests),
    run.current ? 'current' : { text: run.status === 'finished' ? freshness : '', style: 'dim' },
    excerpt(run.command, 60),
  ];
}

function listNotes({ id, failingTests, unknownBecause, staleBecause, status }: Evidence): string[] {
  const unnamed = failingTests.length - MOST_NAMES;
  return [
    ...failingTests.slice(0, MOST_NAMES).map((name) => `failing: ${name}`),
    ...(unnamed > 0 ? [`failing: ${unnamed} more`] : []),
    ...(unknownBecause ? [`unknown: ${unknownBecause}`] : []),
    ...(staleBecause && status === 'finished' ? [`not current: ${staleBecause}`] : []),
  ].map((note) => `${id}  ${note}`);
}
