// An approval is of a file's diff, so a diff needs a name. The name is made from the real bytes, never from what
// the reviewer is shown, because a masked secret or a binary can change while the shown text does not. It leaves
// out line numbers and the distant parts of the file, so that it outlives a commit, an amend and a clean rebase.
import { digest } from '../../core/digest.ts';
import { extractVersion, splitBody, type FileDiff, type Side } from './file-diff.ts';
import { findHunkSpans, isHeading } from './hunks.ts';
import type { Omitted } from './omission.ts';

/**
 * The diff's own id comes first. An edited rename has two more: those of the deletion and the new file, which is
 * how git shows the same work until it is staged.
 */
export type DiffIds = string[];

/** Each hunk costs a search of the file. Past this many, the whole file goes into the id instead. */
const MOST_PLACED_HUNKS = 200;

export function identifyDiff(diff: FileDiff, omitted?: Omitted): DiffIds {
  const { path, oldPath, status, modes, mode, blobs } = diff;
  const kind = omitted?.kind ?? 'shown';
  const isOpaque = diff.flaw !== undefined || ['withheld', 'binary', 'unreadable'].includes(kind);
  if (isOpaque && blobs) return [digest([kind, path, oldPath, status, status === 'changed' && modes, blobs])];

  const lines = splitBody(diff);
  const identifyWhole = (side: Side, name: string): string =>
    digest([kind, side, name, side === 'new' && mode, readWhole(side, lines)]);
  if (status !== 'changed') return [identifyWhole(status === 'added' ? 'new' : 'old', path)];
  const id = digest([kind, path, oldPath, modes, placeHunks(lines)]);
  return oldPath && lines.length > 0 ? [id, identifyWhole('old', oldPath), identifyWhole('new', path)] : [id];
}

/** Git may turn CRLF into LF when a new file is staged, and that must not make it another file. */
function readWhole(side: Side, lines: string[]): string {
  return extractVersion(side, lines).toString('latin1').replaceAll('\r\n', '\n');
}

/** Each hunk, with enough to tell it from the same hunk at another place in the file. */
function placeHunks(lines: string[]): unknown {
  const rows: { sign: string; text: string }[] = [];
  for (const line of lines) {
    const last = rows.at(-1);
    if (line.startsWith('\\') && last) last.text += line;
    else rows.push({ sign: line.charAt(0), text: `${line.slice(1)}\n` });
  }
  const joinOld = (some: typeof rows): string =>
    some.reduce((joined, { sign, text }) => (sign === '+' ? joined : joined + text), '');
  const spans = findHunkSpans(rows);
  if (spans.length > MOST_PLACED_HUNKS) return lines;

  const before = joinOld(rows);
  const hunks = spans.map(({ start, end }) => {
    const hunk = rows.slice(start, end);
    const firstEdit = start + hunk.findIndex(({ sign }) => sign !== ' ');
    const heading = rows.slice(0, firstEdit).findLast(isHeading)?.text;
    const old = joinOld(hunk);
    return { hunk, heading, isUnique: before.indexOf(old) === before.lastIndexOf(old) };
  });
  // Where the file repeats a hunk's surroundings, only the whole file says which of them was edited.
  return hunks.every(({ isUnique }) => isUnique) ? hunks : lines;
}
