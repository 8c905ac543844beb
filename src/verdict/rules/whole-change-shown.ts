import { formatList } from '../../core/text.ts';
import type { CoverageGap, Facts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

const MOST_NAMES = 20;

/** An approval covers only what the reviewer saw, so it must have seen all of the change. */
export function requireWholeChangeShown({ gaps, namedOnly }: Pick<Facts, 'gaps' | 'namedOnly'>): Reason[] {
  const doubts = gaps.map((gap) => makeReason('change-unseen', explainGap(gap)));
  if (namedOnly.length === 0) return doubts;
  return [
    ...doubts,
    makeReason('files-named-only', `the reviewer saw only the names of ${formatList(namedOnly, MOST_NAMES)}`),
  ];
}

function explainGap(gap: CoverageGap): string {
  switch (gap.kind) {
    case 'paged':
      return 'review again without diffOffset and diffMaxBytes: the reviewer saw only part of the diff';
    case 'outside-folder':
      return `review from the workspace’s root: ${formatList(gap.files)} changed outside the reviewed folder`;
    case 'hidden-by-change':
      return `take the rule that hides ${formatList(gap.files)} out of this change, and review again: the change added it itself`;
    case 'marked':
      return `run \`git update-index --no-${gap.mark}\` on ${formatList(gap.files, MOST_NAMES)}, and review again: the mark keeps an edit out of the diff`;
    case 'unreadable':
      return `fix or take out of this change what could not be shown, and review again: ${formatList(gap.files.map(({ path, reason }) => `${path} (${reason})`))}`;
    case 'names-only':
      return `review this together with a change that can be shown: the reviewer saw only the names of ${formatList(gap.files)}`;
    case 'described':
      return gap.text;
  }
}
