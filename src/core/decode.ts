// The lite entry leaves out 180 KB of tables for legacy encodings, which we never guess at.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Reads a user's text: as UTF-8, unless a byte order mark says UTF-16. The mark is dropped, and bad bytes become U+FFFD. */
export const decode = (bytes: Uint8Array): string => legacyHookDecode(bytes);
