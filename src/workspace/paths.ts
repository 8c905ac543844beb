import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

export function isInside(parent: string, path: string): boolean {
  const way = relative(parent, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export const withSlashes = (path: string): string => path.replaceAll(sep, '/');

export const toRelativeName = (folder: string, path: string): string => withSlashes(relative(folder, path));

/** A folder and all those above it, nearest first. */
export function listAncestors(folder: string): string[] {
  const folders = [folder];
  for (let below = folder; dirname(below) !== below; below = dirname(below)) folders.push(dirname(below));
  return folders;
}

/** Where a path leads. Of a missing one, the part that exists is resolved. */
export function realPath(path: string): string {
  const missing: string[] = [];
  for (const existing of listAncestors(path)) {
    try {
      // Only the native call undoes letter case, short names and trailing dots.
      return join(realpathSync.native(existing), ...missing);
    } catch {
      missing.unshift(basename(existing));
    }
  }
  return path;
}

/** A name fit for a line of ours: quoted if it could break the line or be mistaken. */
export const printable = (path: string): string => (/[\p{Cc}"\\]/u.test(path) ? JSON.stringify(path) : path);

/** For names with forward slashes that start from one folder, which is itself the empty name. */
export const isAtOrBelow = (parent: string, name: string): boolean =>
  parent === '' || `${name}/`.startsWith(`${parent}/`);
