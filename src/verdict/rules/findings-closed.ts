import type { Facts, OpenFinding } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

/** No critical or major finding may be open, whichever review raised it. */
export function requireFindingsClosed({ openFindings }: Facts): Reason[] {
  return openFindings.filter(({ severity }) => severity !== 'minor').map(explainFinding);
}

function explainFinding({ id, severity, verified, awaitsRuling, file, line }: OpenFinding): Reason {
  const place = line === null ? file : `${file}:${line}`;
  // A deleted test or an altered check can be just what the user asked for. Only the reviewer can say.
  if (awaitsRuling) {
    return makeReason(
      'finding-unruled',
      `review again, or undo what ${id} names: the reviewer gave no ruling on that finding at ${place}`,
    );
  }
  if (verified)
    return makeReason(
      'finding-open',
      `fix ${id} and review again: a ${severity} finding is open at ${place}`,
    );
  // A finding that is misquoted may still be right.
  return makeReason(
    'finding-unverified',
    `check ${id} and review again: a ${severity} finding is open, but its quotation was not found`,
  );
}
