import type { CoverageGap } from '../verdict/facts.ts';
import type { ChangedFile } from '../workspace/diff/render.ts';
import type { MarkedEdit } from '../workspace/marked-edits.ts';

type Circumstances = {
  /** Only a page of the diff was sent. */
  paged: boolean;
  /** The files that changed outside the reviewed folder. */
  elsewhere: string[];
  marked: MarkedEdit[];
};

/** What a reviewer who is given these files has still not seen of the change. */
export function findCoverageGaps(
  files: ChangedFile[],
  { paged, elsewhere, marked }: Circumstances,
): CoverageGap[] {
  const toPaths = (some: { path: string }[]): string[] => some.map(({ path }) => path);
  const hidden = toPaths(files.filter((file) => file.omitted && file.hiddenByChange));
  const unreadable = files.flatMap(({ path, omitted }) =>
    omitted?.kind === 'unreadable' ? { path, reason: omitted.reason } : [],
  );
  const gaps: CoverageGap[] = [];
  if (paged) gaps.push({ kind: 'paged' });
  if (elsewhere.length > 0) gaps.push({ kind: 'outside-folder', files: elsewhere });
  if (hidden.length > 0) gaps.push({ kind: 'hidden-by-change', files: hidden });
  for (const mark of new Set(marked.map((edit) => edit.mark))) {
    gaps.push({ kind: 'marked', mark, files: toPaths(marked.filter((edit) => edit.mark === mark)) });
  }
  if (unreadable.length > 0) gaps.push({ kind: 'unreadable', files: unreadable });
  if (files.every((file) => file.omitted)) gaps.push({ kind: 'names-only', files: toPaths(files) });
  return gaps;
}
