// The lite entry leaves out 180 KB of tables for legacy encodings, which we never guess at.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { formatList } from './text.ts';

export { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

/** Reads a user's text: as UTF-8, unless a byte order mark says UTF-16. The mark is dropped, and bad bytes become U+FFFD. */
export const decode = (bytes: Uint8Array): string => legacyHookDecode(bytes);

/** Says on which lines of a text `decode` replaced bytes; nothing if on none. */
export function describeReplacedBytes(text: string): string | undefined {
  if (!text.includes('\ufffd')) return undefined;
  const lines = text.split('\n').flatMap((line, index) => (line.includes('\ufffd') ? `${index + 1}` : []));
  return `bytes that are not UTF-8 were replaced with \ufffd on line${lines.length > 1 ? 's' : ''} ${formatList(lines, 10)}`;
}
