import type { Facts, Opinion } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

/** Every reviewer must approve, in a reply that can be read. */
export function requireReviewerApproval({ opinions }: Facts): Reason[] {
  const reasons = opinions.flatMap(findProblems);
  if (reasons.length > 0) return reasons;
  return opinions.length > 0 ? [makeReason('reviewer-approved', 'the reviewer approved')] : [NO_VERDICT];
}

const NO_VERDICT = makeReason('no-verdict', 'ask for a new review: the reviewer gave no verdict');

function findProblems({ markers, findingsReadable, dismissed = [] }: Opinion): Reason[] {
  const reasons: Reason[] = [];
  if (markers.length === 0) reasons.push(NO_VERDICT);
  else if (markers.length > 1)
    reasons.push(makeReason('both-verdicts', 'ask for a new review: the reviewer gave both verdicts'));
  else if (markers[0] === 'cannot_review')
    reasons.push(
      makeReason('cannot-review', 'read the reply and review again: the reviewer could not read the change'),
    );
  else if (dismissed.length > 0 && markers[0] === 'changes_requested')
    reasons.push(
      makeReason(
        'objection-dismissed',
        `the reviewer’s objection falls: the user dismissed ${dismissed.join(', ')}`,
      ),
    );
  else if (markers[0] !== 'approved')
    reasons.push(makeReason('reviewer-objected', 'the reviewer requested changes'));
  if (!findingsReadable) {
    reasons.push(
      makeReason('findings-unreadable', 'ask for a new review: the reviewer’s findings could not be read'),
    );
  }
  return reasons;
}
