import { basename, dirname, join, resolve } from 'node:path';
import glob from 'fast-glob';
import { Failure, messageOf } from '../core/failure.ts';
import { limits } from './limits.ts';
import { isInside, toRelativeName, realPath } from './paths.ts';

const WALK = {
  dot: true,
  followSymbolicLinks: false,
  // Links are matched, so that the policy can say why one is withheld.
  onlyFiles: false,
  markDirectories: true,
  suppressErrors: true,
  ignore: ['**/node_modules/**', '**/.git/**'],
};

export const isGlob = (pattern: string): boolean => pattern !== '' && glob.isDynamicPattern(pattern);

/** Those of the project's `files` that a glob matches. */
export async function expandGlob(folder: string, pattern: string, files: Set<string>): Promise<string[]> {
  if (startsOf(pattern).some((start) => !isInside(folder, realPath(resolve(folder, start))))) {
    throw new Failure('file-refused', `${pattern} is refused: it reaches outside the workspace.`, {
      next: `Give a glob that stays inside ${folder}.`,
    });
  }
  const found = (await glob(pattern, { ...WALK, cwd: folder })).filter((path) => !path.endsWith('/'));
  const names = found.map((path) => toRelativeName(folder, asListed(resolve(folder, path))));
  const matches = names.filter((name) => files.has(name)).sort();
  if (matches.length > limits.globMatches) {
    const message = `${pattern} matches ${matches.length} files, over the limit of ${limits.globMatches} for a glob.`;
    throw new Failure('over-limit', message, {
      next: 'Narrow it. The model can ask for further files itself.',
    });
  }
  if (matches.length > 0) return matches;
  throw new Failure('file-missing', `No file matches ${pattern} in ${folder}.`, {
    next: 'Check the glob. It skips node_modules and what git ignores; attach such a file by its name.',
  });
}

/** The folders that a walk would start from. */
function startsOf(pattern: string): string[] {
  // Each pair of braces multiplies the patterns.
  if (pattern.split('{').length - 1 > limits.globBraces) {
    const message = `${pattern} is over the limit of ${limits.globBraces} pairs of braces for a glob.`;
    throw new Failure('over-limit', message, { next: 'Give several simpler globs.' });
  }
  try {
    return glob.generateTasks(pattern).flatMap(({ positive }) => positive.map(baseOf));
  } catch (cause) {
    throw new Failure('usage', `${pattern} cannot be used as a glob: ${messageOf(cause)}`, {
      next: 'Give a simpler one, such as `src/**/*.ts`.',
      cause,
    });
  }
}

// Asked one by one, since patterns that are asked together may be merged into one walk from `.`.
const baseOf = (pattern: string): string => glob.generateTasks(pattern)[0]?.base ?? '.';

/** A path with the links among its folders resolved, as the project's listing names it. */
const asListed = (path: string): string => join(realPath(dirname(path)), basename(path));
