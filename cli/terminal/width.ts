import { stripVTControlCharacters } from 'node:util';
import type * as stringWidth from 'string-width';

/** How many columns a terminal gives a text. */
export function measureWidth(text: string): number {
  const plain = stripVTControlCharacters(text);
  if (/^[ -~]*$/.test(plain)) return plain.length;
  // The library takes as long to load as Node does to start, so the bundle loads it only for text that needs it.
  return (require('string-width') as typeof stringWidth).default(text);
}
