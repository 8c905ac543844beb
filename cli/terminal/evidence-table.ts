import { excerpt, formatDuration, plural } from '../../src/core/text.ts';
import { formatCounts, formatExit, readOutcome, summarise } from '../../src/evidence/display/summary.ts';
import type { Evidence } from '../../src/evidence/run.ts';
import { print, printStyled } from './print.ts';
import { renderTable, type Cell } from './table.ts';

const STYLES = { passed: 'green', failed: 'red', unknown: 'yellow' } as const;
const MOST_NAMES = 5;

export function printEvidence(runs: Evidence[]): void {
  const { checks, others, leftOut } = summarise(runs);
  const headings = ['ID', 'AGE', 'OUTCOME', 'TESTS', 'FRESHNESS', 'COMMAND'];
  printStyled(renderTable(headings, [...checks, ...others].map(toRow)));
  const notes = checks.flatMap(listNotes);
  if (leftOut > 0) notes.push(`Not shown: ${plural(leftOut, 'earlier command')}. --json gives them all.`);
  if (notes.length > 0) print(`\n${notes.join('\n')}`);
}

function toRow(run: Evidence): Cell[] {
  const freshness = run.source === 'reported' ? 'reported' : run.outside ? 'outside' : 'stale';
  const outcome = readOutcome(run);
  return [
    run.id,
    formatDuration(Date.now() - run.startedAt),
    outcome ? { text: outcome, style: STYLES[outcome] } : formatExit(run),
    formatCounts(run.tests),
    run.current ? 'current' : { text: run.status === 'finished' ? freshness : '', style: 'dim' },
    excerpt(run.command, 60),
  ];
}

function listNotes(run: Evidence): string[] {
  const { id, failingTests, unknownBecause, staleBecause, status } = run;
  const stillCounts = run.onlyDocumentationChanged ? ', but it still counts, since no code did' : '';
  const unnamed = failingTests.length - MOST_NAMES;
  return [
    ...failingTests.slice(0, MOST_NAMES).map((name) => `failing: ${name}`),
    ...(unnamed > 0 ? [`failing: ${unnamed} more`] : []),
    ...(unknownBecause ? [`unknown: ${unknownBecause}`] : []),
    ...(staleBecause && status === 'finished' ? [`not current: ${staleBecause}${stillCounts}`] : []),
  ].map((note) => `${id}  ${note}`);
}
