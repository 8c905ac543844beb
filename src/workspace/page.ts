export type Page = { text: string; offset: number; nextOffset: number | undefined; totalBytes: number };

const NEWLINE = 0x0a;
const continuesCharacter = (byte: number | undefined): boolean => ((byte ?? 0) & 0xc0) === 0x80;

/**
 * At most `maxBytes` of text from a byte offset. A page ends on a line end, or between characters where
 * one line outgrows it, so that pages joined equal the whole.
 */
export function takePage(text: string, offset: number, maxBytes: number): Page {
  const bytes = Buffer.from(text);
  let start = Math.min(offset, bytes.length);
  while (continuesCharacter(bytes[start])) start--;
  let end = Math.min(start + maxBytes, bytes.length);
  if (end < bytes.length) {
    const lineEnd = bytes.lastIndexOf(NEWLINE, end - 1) + 1;
    if (lineEnd > start) end = lineEnd;
    while (continuesCharacter(bytes[end])) end--;
    // A page smaller than one character still has to move on.
    if (end === start)
      do end++;
      while (continuesCharacter(bytes[end]));
  }
  return {
    text: bytes.toString('utf8', start, end),
    offset: start,
    nextOffset: end < bytes.length ? end : undefined,
    totalBytes: bytes.length,
  };
}
