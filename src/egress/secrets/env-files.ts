import { existsSync, readdirSync, readFileSync, statSync, type Dirent } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { decode } from '../../core/decode.ts';
import { KIB } from '../../core/text.ts';

export type Variable = { name: string; value: string };

/** Environment files that exist to be shared. */
export const ENV_TEMPLATE =
  /(^|\/)(\.env[^/]*[._-](example|sample|template|tmpl|tpl|dist)|\.?(example|sample|template)\.env)$/i;
const ENV_FILE = /^\.env(?:rc)?(?:$|[\W_])|\.env(?:\.(?:bak|old|local))?$|^\.dev\.vars|^\.flaskenv$/i;
/** A script such as `.env.js` holds code, whose expressions are no values. */
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php)$/i;
const SKIPPED_FOLDER =
  /^(?:\.(?!devcontainer|docker)|(?:node_modules|vendor|venv|target|dist|build|__pycache__)$)/;

const MOST_FOLDERS = 2_000;
const LARGEST_FILE = 256 * KIB;

/** No one loader's syntax: a value that is commented out, or set again further down, is still a secret. */
const ASSIGNMENT =
  /^[ \t]*(?:#[ \t]*)?(?:export |set )?([A-Za-z_][\w.-]*)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\]){0,8192})"|'([^']{0,8192})'|`([^`]{0,8192})`|(.*))/gm;

/** The variables of a project's environment files, and apart from them those of its templates. */
export function readEnvFiles(root: string): { own: Variable[]; templates: Variable[] } {
  const files = [
    ...findInside(root),
    ...listFoldersAbove(root).flatMap((folder) => pickEnvFiles(folder, readEntries(folder))),
  ];
  const isTemplate = (file: string): boolean => ENV_TEMPLATE.test(basename(file));
  return {
    own: files.filter((file) => !isTemplate(file)).flatMap(readVariables),
    templates: files.filter(isTemplate).flatMap(readVariables),
  };
}

/** Breadth first, so that in a huge tree the folders left out are the deepest. */
function findInside(root: string): string[] {
  const queue = [root];
  const files: string[] = [];
  for (const folder of queue) {
    const entries = readEntries(folder);
    files.push(...pickEnvFiles(folder, entries));
    const inner = entries.filter((entry) => entry.isDirectory() && !SKIPPED_FOLDER.test(entry.name));
    queue.push(...inner.slice(0, MOST_FOLDERS - queue.length).map(({ name }) => join(folder, name)));
  }
  return files;
}

/** A workspace may be one package of a repository whose `.env` is at the top. */
function listFoldersAbove(root: string): string[] {
  const folders: string[] = [];
  for (let folder = root; !existsSync(join(folder, '.git')); folders.push((folder = dirname(folder)))) {
    if (dirname(folder) === folder) return [];
  }
  return folders;
}

const pickEnvFiles = (folder: string, entries: Dirent[]): string[] =>
  entries
    .filter(({ name }) => ENV_FILE.test(name) && !SCRIPT.test(name))
    .map(({ name }) => join(folder, name));

function readEntries(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function readVariables(file: string): Variable[] {
  return [...readText(file).matchAll(ASSIGNMENT)].flatMap(
    ([, name = '', double, single, back, bare = '']) => {
      // Loaders differ on whether `\n` is a line break, and on whether `#` needs a space before it to start a comment.
      const readings = double
        ? [double, double.replace(/\\(["\\$n])/g, (_, escaped: string) => (escaped === 'n' ? '\n' : escaped))]
        : [single ?? back ?? bare.replace(/\s#.*/, ''), bare.replace(/#.*/, '')];
      return [...new Set(readings.map((value) => value.trim()))]
        .filter(Boolean)
        .map((value) => ({ name, value }));
    },
  );
}

/** Some secret managers make `.env` a pipe, and opening that would wait for ever. */
function readText(file: string): string {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= LARGEST_FILE
      ? decode(readFileSync(file)).replaceAll('\r\n', '\n')
      : '';
  } catch {
    return '';
  }
}
