/** A line of a file's diff. `old` and `new` count the lines of each version that come before it. */
export type Row = { sign: string; text: string; old: number; new: number; note?: string };

const CONTEXT = 3;
const LONGEST_HEADING = 160;

/** Cuts a whole file's rows down to the hunks of a unified diff. */
export function formatHunks(rows: Row[]): string {
  let heading = '';
  let searched = 0;
  return findHunkSpans(rows)
    .map(({ start, end }) => {
      const above = rows.slice(searched, start).findLast(isHeading);
      if (above && above.text.length <= LONGEST_HEADING) heading = ` ${above.text.trimEnd()}`;
      else if (above) heading = '';
      searched = start;
      const hunk = rows.slice(start, end);
      const body = hunk.map(({ sign, text, note }) => `${sign}${text}\n${note ? `${note}\n` : ''}`).join('');
      return `@@ -${formatRange(hunk, 'old', '+')} +${formatRange(hunk, 'new', '-')} @@${heading}\n${body}`;
    })
    .join('');
}

/** As in git, a hunk's heading is the nearest line above it that starts with a word: most often the function. */
export const isHeading = ({ sign, text }: Pick<Row, 'sign' | 'text'>): boolean =>
  sign !== '+' && /^[a-z_$]/i.test(text);

export function findHunkSpans(rows: Pick<Row, 'sign'>[]): { start: number; end: number }[] {
  const spans: { start: number; end: number }[] = [];
  rows.forEach(({ sign }, at) => {
    if (sign === ' ') return;
    const last = spans.at(-1);
    if (last && at - CONTEXT <= last.end) last.end = at + CONTEXT + 1;
    else spans.push({ start: Math.max(0, at - CONTEXT), end: at + CONTEXT + 1 });
  });
  return spans;
}

function formatRange(hunk: Row[], side: 'old' | 'new', foreignSign: string): string {
  const before = hunk[0]?.[side] ?? 0;
  const count = hunk.filter(({ sign }) => sign !== foreignSign).length;
  return count === 1 ? `${before + 1}` : `${count === 0 ? before : before + 1},${count}`;
}
