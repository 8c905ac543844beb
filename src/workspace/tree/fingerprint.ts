import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { hasCode } from '../../core/failure.ts';
import { KIB } from '../../core/text.ts';

/** What a file holds, as git would name it, or null where there is none. */
export type Fingerprint = string | null;

const LARGEST_HASHED = 32 * KIB * KIB;
const EXECUTABLE = 0o100;

export function statIfPresent(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) return undefined;
    throw error;
  }
}

/**
 * When a file last changed. `mv` preserves mtime, so ctime counts too. An mtime far in the future is ignored,
 * because it would make every later test run look stale.
 */
export const changedAt = ({ mtimeMs, ctimeMs }: Stats): number =>
  mtimeMs > Date.now() + 60_000 ? ctimeMs : Math.max(mtimeMs, ctimeMs);

/** The id that git gives an object, in the hash function of the repository that `head` is from. */
export function hashObject(type: 'blob' | 'tree', content: Buffer, head: string | null): string {
  const hash = createHash(head?.length === 64 ? 'sha256' : 'sha1');
  return hash.update(`${type} ${content.length}\0`).update(content).digest('hex');
}

export function fingerprintInGit(mode: string, id: string): Fingerprint {
  if (mode === '000000') return null;
  return mode === '100755' ? `${id}*` : id;
}

export function fingerprintOnDisk(path: string, head: string | null): Fingerprint {
  const stats = statIfPresent(path);
  if (!stats || stats.isDirectory()) return null;
  const stamp = `${stats.size}@${changedAt(stats)}`;
  try {
    if (stats.isSymbolicLink()) return hashObject('blob', readlinkSync(path, 'buffer'), head);
    if (!stats.isFile() || stats.size > LARGEST_HASHED) return stamp;
    return hashObject('blob', readFileSync(path), head) + (stats.mode & EXECUTABLE ? '*' : '');
  } catch (error) {
    if (hasCode(error, 'EACCES', 'EPERM', 'EBUSY', 'ENOENT')) return stamp;
    throw error;
  }
}
