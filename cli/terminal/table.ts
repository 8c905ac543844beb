import { escapeControls, paint, type Style } from './style.ts';
import { measureWidth } from './width.ts';

export type Cell = string | { text: string; style: Style };

/** Aligned columns under a bold head, from text that may be anyone's. */
export function renderTable(head: string[], rows: Cell[][]): string {
  const safe = (cell: Cell): string =>
    typeof cell === 'string'
      ? escapeControls(cell).replace(/\s*\n\s*|\t/g, ' ')
      : paint(cell.style, safe(cell.text));
  return alignColumns([head.map((title) => paint('bold', title)), ...rows.map((row) => row.map(safe))]);
}

export function alignColumns(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, measureWidth(cell));
  }
  const padded = (cell: string, column: number): string =>
    cell + ' '.repeat((widths[column] ?? 0) - measureWidth(cell));
  return rows.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}
