import { realpathSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { KIB } from '../../../core/text.ts';
import { readRange } from '../../../core/file-lines.ts';

const END_BYTES = 2 * KIB * KIB;

/** A log that the host names by URL, if it lies in the conversation's own folder. A huge one gives its two ends. */
export function readHostFile(url: string | undefined, folder: string): string | undefined {
  if (url === undefined) return undefined;
  try {
    const path = realpathSync(fileURLToPath(url));
    const stats = statSync(path);
    if (!path.startsWith(realpathSync(folder) + sep) || !stats.isFile()) return undefined;
    if (stats.size <= 2 * END_BYTES) return readRange({ path, start: 0, length: stats.size });
    const gap = `\n<truncated ${stats.size - 2 * END_BYTES} bytes>\n`;
    return [0, stats.size - END_BYTES]
      .map((start) => readRange({ path, start, length: END_BYTES }))
      .join(gap);
  } catch {
    // The host cleans up after itself, and the transcript's preview still serves.
    return undefined;
  }
}
