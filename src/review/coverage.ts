import { formatList } from '../core/text.ts';
import type { ChangedFile } from '../workspace/change.ts';
import type { MarkedEdit } from '../workspace/marked-edits.ts';

/** Why a reviewer who is given these files has still not seen the whole change, each with its remedy. */
export function gapsInCoverage(
  files: ChangedFile[],
  { paged, elsewhere, marked }: { paged: boolean; elsewhere: string[]; marked: MarkedEdit[] },
): string[] {
  const paths = (chosen: (file: ChangedFile) => unknown): string[] =>
    files.filter(chosen).map(({ path }) => path);
  const hidden = paths((file) => file.omitted && file.hiddenByChange);
  const unreadable = files.flatMap(({ path, omitted }) =>
    omitted?.kind === 'unreadable' ? `${path} (${omitted.reason})` : [],
  );
  const unmarkings = [...new Set(marked.map(({ mark }) => mark))].map((mark) => {
    const names = formatList(
      marked.filter((file) => file.mark === mark).map(({ path }) => path),
      20,
    );
    return `run \`git update-index --no-${mark}\` on ${names}, and review again: the mark keeps an edit out of the diff`;
  });
  const allOmitted = files.every((file) => file.omitted);
  return [
    paged && 'review again without diffOffset and diffMaxBytes: the reviewer saw only part of the diff',
    elsewhere.length > 0 &&
      `review from the workspace’s root: ${formatList(elsewhere)} changed outside the reviewed folder`,
    hidden.length > 0 &&
      `take the rule that hides ${formatList(hidden)} out of this change, and review again: the change added it itself`,
    ...unmarkings,
    unreadable.length > 0 &&
      `mend or take out of this change what could not be shown, and review again: ${formatList(unreadable)}`,
    allOmitted &&
      `review this together with a change that can be shown: the reviewer saw only the names of ${formatList(paths(() => true))}`,
  ].filter((gap) => gap !== false);
}
