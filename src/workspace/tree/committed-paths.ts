import { git, splitOnNul } from '../git.ts';

let latest: { root: string; commit: string; paths: readonly string[] } | undefined;

/**
 * The files that a commit has under `root`. Several steps of one review ask for its base's, which is slow in a large
 * repository, so the latest answer is kept. That holds only for a full id: a name such as `HEAD` can move.
 */
export async function listCommittedPaths(root: string, commit: string): Promise<readonly string[]> {
  if (latest?.root === root && latest.commit === commit) return latest.paths;
  const paths = splitOnNul(await git(root, ['ls-tree', '-r', '-z', '--name-only', commit]));
  if (/^[0-9a-f]{40,}$/.test(commit)) latest = { root, commit, paths };
  return paths;
}
