import { describePass, explainMissing, findPass, nameCheck } from '../check-results.ts';
import { listChangedCode } from '../demands.ts';
import type { RunRuleFacts } from '../facts.ts';
import type { Reason } from '../reasons.ts';

/** When code has changed, each command in `requiredCommands` needs a current pass, even with `requireTests` off. */
export function requireRequiredChecks(facts: RunRuleFacts): Reason[] {
  if (listChangedCode(facts).length === 0) return [];
  return facts.project.checks
    .filter(({ required }) => required)
    .map((check) => {
      const run = findPass(check, facts);
      return run ? describePass(nameCheck(check), run) : explainMissing(check, facts);
    });
}
