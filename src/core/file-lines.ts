import { closeSync, openSync, readSync } from 'node:fs';
import { ifPresent } from './files.ts';
import { KIB } from './text.ts';

/** A stretch of a file, in bytes. */
export type ByteRange = { path: string; start: number; length: number };

const BLOCK = KIB * KIB;
const NEWLINE = 0x0a;
const decoder = new TextDecoder();

/** Visits each line of a file with its place, holding only a block at a time. */
export function forEachLine(path: string, visit: (line: string, span: ByteRange) => void): void {
  withFile(path, (file) => {
    let block = Buffer.allocUnsafe(BLOCK);
    for (let offset = 0, more = true; more;) {
      const bytes = block.subarray(0, readSync(file, block, 0, block.length, offset));
      more = bytes.length === block.length;
      const whole = more ? bytes.lastIndexOf(NEWLINE) + 1 : bytes.length;
      if (more && whole === 0) block = Buffer.allocUnsafe(2 * block.length);
      for (let start = 0, end = 0; start < whole; start = end + 1) {
        end = bytes.indexOf(NEWLINE, start);
        if (end === -1) end = whole;
        visit(decoder.decode(bytes.subarray(start, end)), {
          path,
          start: offset + start,
          length: end - start,
        });
      }
      offset += whole;
    }
  });
}

export function readRange({ path, start, length }: ByteRange): string {
  const buffer = Buffer.allocUnsafe(length);
  const read = withFile(path, (file) => readSync(file, buffer, 0, length, start));
  return decoder.decode(buffer.subarray(0, read ?? 0));
}

function withFile<T>(path: string, use: (file: number) => T): T | undefined {
  const file = ifPresent(() => openSync(path, 'r'));
  if (file === undefined) return undefined;
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}
