import { nameCheck } from '../check-results.ts';
import type { RunRuleFacts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

/** An agent with a shell can change the settings too, so every result names the checks that they take away. */
export function reportRemovedChecks({ project }: RunRuleFacts): Reason[] {
  return project.removed.map((check) =>
    makeReason('check-removed', `the settings remove the ${check.kind} check ${nameCheck(check)}`, {
      isWarning: true,
    }),
  );
}
