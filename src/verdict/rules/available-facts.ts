import type { Facts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

/** What could not be read might have blocked, so nothing is approved without it. */
export function requireAvailableFacts({ unavailable }: Facts): Reason[] {
  return unavailable.map((problem) =>
    makeReason('facts-unavailable', `the review could not be checked in full: ${problem}`, {
      isWarning: true,
    }),
  );
}
