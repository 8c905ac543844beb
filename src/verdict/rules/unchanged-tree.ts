import { formatList } from '../../core/text.ts';
import type { Facts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

/** The reviewer saw the tree as it was when the packet was built, so any later edit is unreviewed. */
export function requireUnchangedTree({ changedSinceReview }: Facts): Reason[] {
  if (changedSinceReview.length === 0) return [];
  const text = `run the tests and ask for a new review: ${formatList(changedSinceReview)} changed after this one’s packet was built`;
  return [makeReason('changed-since-review', text)];
}
