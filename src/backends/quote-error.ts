import { excerpt } from '../core/text.ts';
import { outbound } from '../egress/outbound.ts';

/** Another program's words, fit for a failure. Redact before shortening: a secret cut short may not be recognised. */
export const quoteError = (said: string): string => excerpt(outbound(said), 400);
