/** A line of a file's diff. `old` and `new` count the lines of each version that come before it. */
export type Row = {
  sign: string;
  text: string;
  old: number;
  new: number;
  /** Git's line about a missing final newline. */
  note?: string;
  /** It is shown even if no edit is near. */
  isNotable?: boolean;
};

const CONTEXT = 3;
const LONGEST_HEADING = 160;

export function renumberRows(rows: Row[]): Row[] {
  const at = { old: 0, new: 0 };
  return rows.map((row) => ({
    ...row,
    old: row.sign === '+' ? at.old : at.old++,
    new: row.sign === '-' ? at.new : at.new++,
  }));
}

/** Cuts a file's rows down to the hunks of a unified diff. Where rows were left out, a hunk ends. */
export function formatHunks(rows: Row[]): string {
  const isAfterGap = (row: Row, last?: Row): boolean =>
    !last ||
    row.old !== last.old + Number(last.sign !== '+') ||
    row.new !== last.new + Number(last.sign !== '-');
  const starts = rows.flatMap((row, at) => (isAfterGap(row, rows[at - 1]) ? at : []));
  return starts.map((start, at) => formatUnbrokenRows(rows.slice(start, starts[at + 1]))).join('');
}

function formatUnbrokenRows(rows: Row[]): string {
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

export function findHunkSpans(rows: Pick<Row, 'sign' | 'isNotable'>[]): { start: number; end: number }[] {
  const spans: { start: number; end: number }[] = [];
  rows.forEach(({ sign, isNotable }, at) => {
    if (sign === ' ' && !isNotable) return;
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
