import type { Facts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

/** No verified critical or major finding may be open, whichever review raised it. */
export function requireFindingsClosed({ openFindings }: Facts): Reason[] {
  return openFindings
    .filter(({ verified, severity }) => verified && severity !== 'minor')
    .map(({ id, severity, file, line }) =>
      makeReason(
        'finding-open',
        `fix ${id} and review again: a ${severity} finding is open at ${file}:${line}`,
      ),
    );
}
