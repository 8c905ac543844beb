import type { Facts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

/** A change in parts needs every part, and a panel needs every member. */
export function requireEveryPartAnswered({ unansweredParts = [] }: Facts): Reason[] {
  return unansweredParts.map(({ id, title }) =>
    makeReason(
      'part-unanswered',
      `run \`dualbrain replay ${id}\`, or ask for the same review again: ${title} got no answer, and only that is sent again`,
    ),
  );
}
