import type { Facts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

/** No critical or major finding may be open, whichever review raised it. One that is misquoted may still be right. */
export function requireFindingsClosed({ openFindings }: Facts): Reason[] {
  return openFindings
    .filter(({ severity }) => severity !== 'minor')
    .map(({ id, severity, verified, file, line }) =>
      verified
        ? makeReason(
            'finding-open',
            `fix ${id} and review again: a ${severity} finding is open at ${file}:${line}`,
          )
        : makeReason(
            'finding-unverified',
            `check ${id} and review again: a ${severity} finding is open, but its quotation was not found`,
          ),
    );
}
