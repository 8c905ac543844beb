import type { Row } from '../hunks.ts';

/** Jupyter, VS Code and Colab all write a cell's keys on lines of their own, and indent what is inside them. */
const OUTPUTS_START = /^( +)"outputs": \[$/;
const RUN_STATE = /^ {3,6}"(execution_count": (\d+|null)|outputs": \[\]),?$/;

/** Which lines of a notebook hold what running it wrote. */
function findOutputLines(lines: string[]): boolean[] {
  let indent: string | undefined;
  return lines.map((raw) => {
    const line = raw.trimEnd();
    if (indent !== undefined && line.startsWith(`${indent} `)) return true;
    const isEnd = indent !== undefined && /^ *\],?$/.test(line);
    indent = OUTPUTS_START.exec(line)?.[1];
    return isEnd || indent !== undefined || RUN_STATE.test(line);
  });
}

/** Leaves a notebook's outputs out of its diff. The other rows keep their line numbers. */
export function foldOutputs(
  rows: Row[],
  before: string[],
  after: string[],
): { rows: Row[]; outputs: number } {
  const [wasOutput, isOutput] = [findOutputLines(before), findOutputLines(after)];
  const kept = rows.filter((row) => !(row.sign === '-' ? wasOutput[row.old] : isOutput[row.new]));
  const countEdits = (some: Row[]): number => some.filter(({ sign }) => sign !== ' ').length;
  return { rows: kept, outputs: countEdits(rows) - countEdits(kept) };
}
