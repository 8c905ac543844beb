import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../core/failure.ts';
import { git, findRepositoryTop, splitOnNul } from './git.ts';

export const SUBMODULE_MODE = '160000';

/**
 * The files of a project, which globs and searches range over: nothing that git ignores, nothing in
 * `node_modules`, and nothing behind a linked folder. Submodules count.
 */
export async function listFiles(folder: string): Promise<string[]> {
  const known = (await findRepositoryTop(folder)) ? await listRepository(folder) : [];
  // A repository further up, such as one of dotfiles, may ignore the whole project.
  const names = known.length > 0 || isRepository(folder) ? known : await listPlainFolder(folder);
  return [...new Set(names)].filter((name) => !/(^|\/)node_modules\//.test(name)).sort();
}

const isRepository = (folder: string): boolean => existsSync(join(folder, '.git'));

async function listBelow(folder: string, name: string): Promise<string[]> {
  const below = join(folder, name);
  const list = isRepository(below) && (await findRepositoryTop(below)) ? listRepository : listPlainFolder;
  return (await list(below)).map((inner) => `${name}/${inner}`);
}

async function listRepository(folder: string): Promise<string[]> {
  const lists: string[][] = [];
  const files: string[] = [];
  for (const entry of splitOnNul(
    await git(folder, ['ls-files', '-z', '--stage', '-o', '--exclude-standard']),
  )) {
    const name = entry.replace(/^\d{6} [\da-f]+ \d\t/, '');
    if (name.endsWith('/')) lists.push(name === './' ? [] : await listBelow(folder, name.slice(0, -1)));
    else if (entry.startsWith(`${SUBMODULE_MODE} `)) lists.push(await listBelow(folder, name));
    else files.push(name);
  }
  return [files, ...lists].flat();
}

async function listPlainFolder(folder: string): Promise<string[]> {
  const lists: string[][] = [];
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.name === '.git' || entry.name === 'node_modules') continue;
      lists.push(entry.isDirectory() ? await listBelow(folder, entry.name) : [entry.name]);
    }
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EPERM', 'ENOENT', 'ENOTDIR')) throw error;
  }
  return lists.flat();
}
