/** A line of a unified diff. `number` is its line in the new file, or for a removed line in the old one. */
export type PatchLine = { kind: 'header' | 'context' | 'added' | 'removed'; number: number; raw: string };

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

export function parsePatchLines(patch: string): PatchLine[] {
  let next: { old: number; new: number } | undefined;
  return patch
    .replace(/\n$/, '')
    .split('\n')
    .map((raw): PatchLine => {
      const hunk = HUNK.exec(raw);
      if (hunk) next = { old: Number(hunk[1]), new: Number(hunk[2]) };
      else if (raw.startsWith('diff ')) next = undefined;
      if (hunk || !next || raw.startsWith('\\')) return { kind: 'header', number: 0, raw };
      if (raw.startsWith('-')) return { kind: 'removed', number: next.old++, raw };
      if (raw.startsWith('+')) return { kind: 'added', number: next.new++, raw };
      next.old++;
      return { kind: 'context', number: next.new++, raw };
    });
}

/** A patch with the new file's line numbers in the margin, since models miscount from hunk headers. */
export function numberPatch(patch: string): string {
  const lines = parsePatchLines(patch);
  const width = String(
    lines.findLast(({ kind }) => kind === 'added' || kind === 'context')?.number ?? 0,
  ).length;
  const numbered = lines.map(({ kind, number, raw }) =>
    kind === 'header' ? raw : `${(kind === 'removed' ? '' : String(number)).padStart(width)} ${raw}`,
  );
  return `${numbered.join('\n')}\n`;
}
