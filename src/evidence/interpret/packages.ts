import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parseObject } from '../../core/json.ts';
import { askGitSync, splitOnNul } from '../../workspace/git.ts';
import { isInside, listAncestors, realPath } from '../../workspace/paths.ts';

const MANIFESTS = [
  'package.json',
  'deno.json',
  'pyproject.toml',
  'setup.py',
  'Cargo.toml',
  'composer.json',
  'Gemfile',
  'pom.xml',
];

/** The nearest package at or above a path, going no higher than `start`. */
export function findEnclosingPackage(path: string, start: string): string {
  const isPackage = (folder: string): boolean => MANIFESTS.some((name) => existsSync(join(folder, name)));
  return listAncestors(path).find((folder) => folder === start || isPackage(folder)) ?? start;
}

const BUILD_OR_TEST_FOLDER = /^(tests?|specs?|_?build(dir|[-_]debug|[-_]release)?|cmake-build-\w+)$/i;

/** What a run that starts in a folder is there to test: for `cd build && ctest`, the folder above. */
export function findTestedFolder(start: string, root: string): string {
  const aside = listAncestors(start).find(
    (folder) => folder !== root && isInside(root, folder) && BUILD_OR_TEST_FOLDER.test(basename(folder)),
  );
  return aside === undefined ? start : findEnclosingPackage(start, dirname(aside));
}

/** The folder of a package that a command chose by its name or its path. */
export function findPackage(choice: string, start: string, root: string): string | undefined {
  const wanted = choice.replace(/^\.\.\.|\.\.\.$|\/\*+$/g, '');
  const path = resolve(start, wanted);
  if (existsSync(path)) return realPath(MANIFESTS.includes(basename(path)) ? dirname(path) : path);
  const listed = askGitSync(root, [
    '--no-literal-pathspecs',
    'ls-files',
    '-zco',
    '--exclude-standard',
    '*package.json',
    '*project.json',
    '*Cargo.toml',
  ]);
  const named = splitOnNul(listed).find((file) => {
    const name = readPackageName(join(root, file));
    return name === wanted || name?.replace(/^@.*\//, '') === wanted;
  });
  return named && dirname(join(root, named));
}

function readPackageName(manifest: string): string | undefined {
  const text = existsSync(manifest) ? new TextDecoder().decode(readFileSync(manifest)) : '';
  const name = parseObject(text)?.name;
  return typeof name === 'string' ? name : /^\[package\][^[]*?^name *= *"(.+?)"/m.exec(text)?.[1];
}

const TEST_FILE = /(^|\/)(test_[^/]*\.py|[^/]*[._-](test|spec)\.\w+|__tests__\/.*)$/;

/** Whether a folder holds every test file under `start`, so that naming it, as in `pytest tests`, leaves none out. */
export function holdsEveryTest(name: string, start: string): boolean {
  if (!existsSync(join(start, name))) return false;
  const files = splitOnNul(askGitSync(start, ['ls-files', '-zco', '--exclude-standard']));
  const tests = files.filter((file) => TEST_FILE.test(file));
  return tests.length > 0 && tests.every((file) => file.startsWith(`${name}/`));
}
