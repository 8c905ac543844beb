import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { askGit, git, splitOnNul } from './git.ts';

/** A file with an edit that no diff shows, and the mark that tells git to pass over it. */
export type MarkedEdit = { path: string; mark: 'assume-unchanged' | 'skip-worktree' };

/** `ls-files -v` puts H before an ordinary file, S before a skipped one, and either in lower case if assumed unchanged. */
const MARKED_FILE = /^([hsS]) 100\d+ (\w+) 0\t(.*)/s;
const PATHS_A_CALL = 100;

/** The marked files under a root that differ from the index. One that a sparse checkout leaves out does not. */
export async function listMarkedEdits(root: string): Promise<MarkedEdit[]> {
  const listed = await askGit(root, ['ls-files', '-zvs']);
  const marked = splitOnNul(listed ?? '').flatMap((entry): (MarkedEdit & { id: string })[] => {
    const [, tag, id = '', path = ''] = MARKED_FILE.exec(entry) ?? [];
    return tag ? [{ path, id, mark: tag === 'h' ? 'assume-unchanged' : 'skip-worktree' }] : [];
  });
  const present = marked.map(({ path }) => path).filter((path) => existsSync(join(root, path)));
  const ids = await hashFiles(root, present);
  return marked
    .filter(({ path, id, mark }) => (ids.has(path) ? ids.get(path) !== id : mark === 'assume-unchanged'))
    .map(({ path, mark }) => ({ path, mark }));
}

/** Git does the hashing, since it may convert line ends first. */
async function hashFiles(root: string, paths: string[]): Promise<Map<string, string | undefined>> {
  const ids: string[] = [];
  for (let at = 0; at < paths.length; at += PATHS_A_CALL) {
    const printed = await git(root, ['hash-object', '--', ...paths.slice(at, at + PATHS_A_CALL)]);
    ids.push(...printed.trimEnd().split('\n'));
  }
  return new Map(paths.map((path, at) => [path, ids[at]]));
}
