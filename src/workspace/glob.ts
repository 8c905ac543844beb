import { lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import glob from 'fast-glob';
import { Failure, messageOf } from '../core/failure.ts';
import { limits } from './limits.ts';
import { isInside, realPath, toRelativeName } from './paths.ts';
import { compileGitPattern } from './policy/ignore-rules.ts';
import { compileWildcard } from './policy/wildcard.ts';

export type PathTest = (name: string) => boolean;

const IGNORE_CASE = process.platform === 'win32';
const EXTENDED_GLOB = /[@!?*+]\(.*\)|\(.*\|.*\)/;
const EXTENDED_GLOB_MS = 3_000;

export const isGlob = (pattern: string): boolean => pattern !== '' && glob.isDynamicPattern(pattern);

/** Tests the project's files, named from `folder`, against a glob that is written with forward slashes. */
export function compileGlob(folder: string, pattern: string): PathTest {
  const tests = expandBraces(pattern).map((variant): PathTest => {
    const names = variant.split('/');
    const firstWild = names.findIndex((name, at) => /[*?[(\\]/.test(name) || at === names.length - 1);
    const start = realPath(resolve(folder, [...names.slice(0, firstWild), '.'].join('/')));
    if (!isInside(folder, start)) {
      throw new Failure('file-refused', `${pattern} is refused: it reaches outside the workspace.`, {
        next: `Give a glob that stays inside ${folder}.`,
      });
    }
    const prefix = toRelativeName(folder, start).replace(/.$/s, '$&/');
    const rest = names.slice(firstWild).join('/');
    const matches = EXTENDED_GLOB.test(rest)
      ? walkExtendedGlob(start, rest)
      : compileWildcard(rest, IGNORE_CASE);
    return (name) => name.startsWith(prefix) && matches(name.slice(prefix.length));
  });
  return (name) => tests.some((test) => test(name));
}

/** As in `.gitignore`, an exclusion with no slash applies at any depth, and a folder takes along what it holds. */
export function compileExclusion(folder: string, pattern: string): PathTest {
  const body = pattern.replace(/\/$/, '');
  const tests = body.includes('/')
    ? [compileGlob(folder, body)]
    : expandBraces(body).map((variant) => compileGitPattern(variant, IGNORE_CASE));
  return (name) =>
    [...name.matchAll(/\/|$/g)].some(({ index }) => tests.some((test) => test(name.slice(0, index))));
}

/** Git also lists submodules, and tracked files that have been deleted. */
export function isPresentFile(folder: string, name: string): boolean {
  try {
    return !lstatSync(join(folder, name)).isDirectory();
  } catch {
    return false;
  }
}

function expandBraces(pattern: string): string[] {
  const pairs = pattern.split('{').slice(1);
  const variants = pairs.reduce((product, pair) => product * countChoices(pair), 1);
  if (pairs.length > limits.globBraces || variants > limits.globMatches) {
    const limit = `${limits.globBraces} pairs of braces, or ${limits.globMatches} combinations,`;
    throw new Failure('over-limit', `${pattern} is over the limit of ${limit} for a glob.`, {
      next: 'Give several simpler globs.',
    });
  }
  // The extra character keeps the library from reading a leading `!` as a negation.
  return useGlobLibrary(pattern, () => glob.generateTasks(`_${pattern}`))
    .flatMap(({ positive }) => positive)
    .map((variant) => variant.slice(1));
}

function countChoices(pair: string): number {
  const [, from, to] = /^(-?\d+)\.\.(-?\d+)/.exec(pair) ?? [];
  if (from) return Math.abs(Number(to) - Number(from)) + 1;
  return /^.\.\../.test(pair) ? 26 : pair.split(',').length;
}

/** Forms such as `+(a|b)` need the library's own matcher. It can backtrack for hours, and only `vm` can interrupt that. */
function walkExtendedGlob(cwd: string, pattern: string): PathTest {
  const options = { cwd, dot: true, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true };
  const walk = (): string[] =>
    glob.sync(`./${pattern}`, { ...options, ignore: ['**/node_modules/**', '**/.git/**'] });
  const found = new Set(
    useGlobLibrary(
      pattern,
      () => runInNewContext('walk()', { walk }, { timeout: EXTENDED_GLOB_MS }) as string[],
    ).map((path) => path.replace(/^\.\//, '')),
  );
  return (name) => found.has(name);
}

function useGlobLibrary<T>(pattern: string, call: () => T): T {
  try {
    return call();
  } catch (cause) {
    throw new Failure('usage', `${pattern} cannot be used as a glob: ${messageOf(cause)}`, {
      next: 'Give a simpler one, such as `src/**/*.ts`.',
      cause,
    });
  }
}
