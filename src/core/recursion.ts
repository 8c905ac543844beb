// A CLI that we start may load this very plugin, and consult itself without end. We mark it with a variable and,
// since it may not pass variables on to its hooks and servers, with a file in its scratch folder too.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from './failure.ts';

export const NESTED_VARIABLE = 'DUALBRAIN_NESTED';
export const NESTED_MARKER_FILE = '.dualbrain-nested';

/** Whether this process serves a model that dualbrain started. `folders` are the caller's workspaces or cwd. */
export function isNestedRun(folders: readonly string[] = []): boolean {
  return (
    process.env[NESTED_VARIABLE] === '1' ||
    folders.some((folder) => existsSync(join(folder, NESTED_MARKER_FILE)))
  );
}

export function refuseNestedRun(folders?: readonly string[]): void {
  if (!isNestedRun(folders)) return;
  throw new Failure(
    'recursion',
    'You are the second opinion that dualbrain asked for, so it is closed to you.',
    {
      next: 'Answer from the message that you were given.',
    },
  );
}
