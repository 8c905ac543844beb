import type { Row } from '../hunks.ts';
import { align } from './align.ts';
import { findLinesInStrings } from './long-strings.ts';

/** Languages in which the indentation of code has no meaning. Any other file keeps every change of it. */
const FREE_FORM =
  /\.([cm]?[jt]sx?|jsonc?|css|scss|less|c|cc|cpp|cxx|h|hh|hpp|cs|java|kts?|go|rs|swift|dart|php|proto|zig)$/i;

export type FoldedRows = { rows: Row[]; lineEnds: number; indents: number };

/**
 * Turns each pair of a removed and an added line into one unchanged line, if they differ only in their line end or
 * in indentation that has no meaning. `before` and `after` are the real lines of the two versions. The rows' own
 * text is redacted, so two of them can look the same and not be.
 */
export function foldWhitespace(path: string, rows: Row[], before: string[], after: string[]): FoldedRows {
  const unfolded = { rows, lineEnds: 0, indents: 0 };
  const [oldRows, newRows] = [
    rows.filter(({ sign }) => sign !== '+'),
    rows.filter(({ sign }) => sign !== '-'),
  ];
  if (oldRows.length === rows.length || newRows.length === rows.length) return unfolded;
  const listKeys = (some: Row[], lines: string[]): string[] => {
    const meanings = removeMeaninglessSpace(path, lines);
    // A line that is masked in one version only stays as two, so that it is never shown unmasked in its place.
    return some.map(({ text, note = '' }, at) => `${meanings[at]}\n${text.trim()}\n${note}`);
  };
  const [oldKeys, newKeys] = [listKeys(oldRows, before), listKeys(newRows, after)];
  const removed = new Set(oldKeys.filter((_, at) => oldRows[at]?.sign === '-'));
  const mayFold = newKeys.some((key, at) => newRows[at]?.sign === '+' && removed.has(key));
  const signs = mayFold ? align(oldKeys, newKeys) : undefined;
  if (signs === undefined) return unfolded;

  const folded: FoldedRows = { rows: [], lineEnds: 0, indents: 0 };
  const at = { old: 0, new: 0 };
  for (const sign of signs) {
    const [was, is] = [before[at.old], after[at.new]];
    if (sign === ' ' && was !== is) folded[dropReturn(was) === dropReturn(is) ? 'lineEnds' : 'indents']++;
    const row = sign === '-' ? oldRows[at.old] : newRows[at.new];
    if (row) folded.rows.push({ ...row, sign, ...at });
    if (sign !== '+') at.old++;
    if (sign !== '-') at.new++;
  }
  return folded.lineEnds + folded.indents > 0 ? folded : unfolded;
}

const dropReturn = (line = ''): string => line.replace(/\r$/, '');

function removeMeaninglessSpace(path: string, lines: string[]): string[] {
  const plain = lines.map((line) => dropReturn(line));
  const isInString = FREE_FORM.test(path) ? findLinesInStrings(path, plain) : undefined;
  return isInString ? plain.map((line, at) => (isInString[at] ? line : line.replace(/^[ \t]+/, ''))) : plain;
}
