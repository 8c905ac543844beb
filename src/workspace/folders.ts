import { realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, isAbsolute } from 'node:path';
import { stateFolder } from '../core/state.ts';
import { isInside, realPath } from './paths.ts';

const SYSTEM_FOLDERS =
  `/Applications /Library /System /Users /Volumes /bin /boot /dev /dev/shm /etc /home /lib
  /media /mnt /opt /private /root /run /sbin /srv /tmp /usr /usr/bin /usr/lib /usr/local /usr/share /var
  /var/lib /var/log /var/tmp`.split(/\s+/);
const WINDOWS_FOLDERS = [
  'SystemRoot',
  'ProgramFiles',
  'ProgramFiles(x86)',
  'ProgramData',
  'APPDATA',
  'LOCALAPPDATA',
];
/** The kernel's own trees, and a drive as WSL or macOS mounts it. */
const NO_PROJECT = /^\/(proc|sys)(\/|$)|^\/mnt\/[a-z]$|^\/Volumes\/[^/]+$/;

export const NEVER_A_ROOT = 'a home, system, temp or state folder, which is never a workspace';

/** A relative path is no folder: it would start from wherever this process happens to run. */
export function realFolder(path: string): string | undefined {
  try {
    return isAbsolute(path) && statSync(path).isDirectory() ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

export function canBeRoot(folder: string): boolean {
  if (dirname(folder) === folder || NO_PROJECT.test(folder)) return false;
  if (isInside(folder, realPath(homedir())) || isInside(realPath(stateFolder()), folder)) return false;
  const shared = [tmpdir(), ...SYSTEM_FOLDERS, ...WINDOWS_FOLDERS.flatMap((name) => process.env[name] ?? [])];
  return !shared.some((path) => realFolder(path) === folder);
}

/** The real paths of those that can be roots. */
export const keepPossibleRoots = (paths: string[]): string[] =>
  paths.flatMap((path) => realFolder(path) ?? []).filter(canBeRoot);
