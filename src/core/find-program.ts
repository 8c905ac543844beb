// Given a bare name, Windows looks in the current folder before PATH, and so does any system with `.` on its PATH.
// That folder is often a repository, whose files we must not run. So every program is started by its full path.
import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, isAbsolute, resolve } from 'node:path';

const isWindows = process.platform === 'win32';

/** The full path of a program that is given by name or by path. On Windows it may be a script, such as `codex.cmd`. */
export function findProgram(program: string): string | undefined {
  const { PATHEXT = '.EXE;.CMD' } = process.env;
  return search(program, isWindows ? [...PATHEXT.split(';'), ''] : ['']);
}

/** Like `findProgram`, for `node:child_process`, which cannot start a Windows script. */
export const findExecutable = (program: string): string | undefined =>
  search(program, [isWindows ? '.exe' : '']);

/** Like `findExecutable`, but a missing program throws ENOENT, as starting it would. */
export function requireExecutable(program: string): string {
  const path = findExecutable(program);
  if (path) return path;
  throw Object.assign(new Error(`${program} is not on the PATH.`), { code: 'ENOENT' });
}

function search(program: string, endings: string[]): string | undefined {
  // Windows allows quotes around an entry.
  const entries = (process.env.PATH ?? '').split(delimiter).map((entry) => entry.replace(/^"(.*)"$/, '$1'));
  return (basename(program) === program ? entries.filter(isAbsolute) : [''])
    .flatMap((folder) => endings.map((ending) => resolve(folder, program + ending)))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
