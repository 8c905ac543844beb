import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { askGit, resolveCommit, readEmptyTreeId } from '../git.ts';
import type { FileDiff } from './file-diff.ts';
import { endsInWorkTree, type Comparison } from './tracked.ts';

const getPinnedCommit = ({ body }: FileDiff, sign: '-' | '+'): string | undefined =>
  new RegExp(`^[${sign}]Subproject commit ([\\da-f]+)`, 'm').exec(body)?.[1];

/** A submodule that still points where it did, and so has only its files to show. */
export const isOnlyDirty = (file: FileDiff): boolean =>
  file.isSubmodule === true && file.body !== '' && getPinnedCommit(file, '-') === getPinnedCommit(file, '+');

/**
 * What to compare to see the work done in a submodule: all that is uncommitted, and the new commits that
 * no remote has. Commits taken from upstream stay a pointer.
 */
export async function findSubmoduleComparison(
  parent: Comparison,
  file: FileDiff,
): Promise<{ folder: string; top: string; base: string; head?: string } | undefined> {
  const folder = join(parent.folder, file.path);
  if (!endsInWorkTree(parent) || file.status === 'deleted' || !existsSync(join(folder, '.git')))
    return undefined;
  const known = ['--remotes', getPinnedCommit(file, '-') ?? []].flat();
  const [head, unpublished] = await Promise.all([
    resolveCommit(folder, 'HEAD'),
    askGit(folder, [
      'rev-list',
      '--topo-order',
      '--reverse',
      '--ignore-missing',
      'HEAD',
      '--not',
      ...known,
      '--',
    ]),
  ]);
  const first = unpublished?.split('\n', 1)[0];
  const base = (first ? await resolveCommit(folder, `${first}^`) : head) ?? (await readEmptyTreeId(folder));
  return { folder, top: folder, base, head: base === head ? undefined : head };
}
