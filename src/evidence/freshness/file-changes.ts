import { readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { askGit } from '../../workspace/git.ts';
import type { Tree } from '../../workspace/tree/tree.ts';
import { changedAt, statIfPresent } from '../../workspace/tree/fingerprint.ts';
import type { TreeCapture } from './tree-captures.ts';
import type { FileAction } from './pending-run.ts';

export type ChangedPath = { path: string; at: number; bornAt: number };

/** What the file system still shows of the changes since some moment. Lists are newest first. */
export type FileChanges = {
  root: string;
  files: ChangedPath[];
  /** The folders whose entries changed, less those where the last change was a new entry. */
  folders: ChangedPath[];
  untracked: Set<string>;
  /** The paths whose content differs from the previous capture; nothing where there was none. */
  changed?: Set<string>;
  previous?: TreeCapture;
  isIgnored: (path: string) => boolean;
};

/** A folder and its new entry are stamped within a clock tick of one another. */
const TICK_MS = 10;
const MOST_ASKED = 100;

export const getParent = (path: string): string => posix.dirname(path);
export const exists = (root: string, path: string): boolean => statIfPresent(join(root, path)) !== undefined;

/** `git status` cannot serve: it is clean after a revert, a checkout or a stash. So the time of every file is read. */
export async function readFileChanges(
  tree: Tree,
  since: number,
  actions: FileAction[],
  previous?: TreeCapture,
): Promise<FileChanges> {
  const { root, listing } = tree;
  const paths = listing.tracked.concat(listing.untracked);
  const named = actions.flatMap(({ edited, removed }) => (edited === undefined ? removed : edited));
  const [changed, ignored] = await Promise.all([
    previous && tree.changesSince(previous.snapshot),
    findIgnored(
      root,
      [...new Set(named)].slice(-MOST_ASKED).filter((path) => !exists(root, path)),
    ),
  ]);
  const ignoredRoots = new Set([
    '.git',
    ...listing.ignored,
    ...(previous?.ignored ?? []).filter((path) => !exists(root, path)),
    ...ignored,
  ]);
  const isIgnored = (path: string): boolean =>
    path !== '.' && (ignoredRoots.has(path) || isIgnored(getParent(path)));
  return {
    root,
    files: findChangedSince(root, paths, since, false),
    folders: findChangedSince(root, listFolders(paths), since, true).filter(
      (folder) => !hasGainedEntry(root, folder),
    ),
    untracked: new Set(listing.untracked),
    changed: changed && new Set(changed),
    previous,
    isIgnored,
  };
}

function findChangedSince(
  root: string,
  paths: Iterable<string>,
  since: number,
  folders: boolean,
): ChangedPath[] {
  const changed: ChangedPath[] = [];
  for (const path of paths) {
    const stats = statIfPresent(`${root}/${path}`);
    if (stats?.isDirectory() !== folders) continue;
    const at = changedAt(stats);
    if (at >= since) changed.push({ path, at, bornAt: stats.birthtimeMs });
  }
  return changed.sort((a, b) => b.at - a.at);
}

function listFolders(paths: string[]): Set<string> {
  const folders = new Set(['.']);
  for (const path of paths) {
    for (let folder = getParent(path); !folders.has(folder); folder = getParent(folder)) folders.add(folder);
  }
  return folders;
}

function hasGainedEntry(root: string, { path, at }: ChangedPath): boolean {
  return readdirSync(join(root, path)).some((name) => {
    const stats = name === '.git' ? undefined : statIfPresent(join(root, path, name));
    const times = stats?.isFile() ? [stats.birthtimeMs, stats.ctimeMs] : [stats?.birthtimeMs ?? 0];
    return times.some((time) => Math.abs(time - at) <= TICK_MS);
  });
}

/** Git cannot tell whether a missing path was a folder, so it is asked about both. */
async function findIgnored(root: string, missing: string[]): Promise<string[]> {
  if (missing.length === 0) return [];
  const forms = missing.flatMap((path) => [path, `${path}/`]);
  const answer = await askGit(root, ['--no-literal-pathspecs', 'check-ignore', '--', ...forms]);
  return answer?.split('\n').map((path) => path.replace(/\/$/, '')) ?? [];
}
