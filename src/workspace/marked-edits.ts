import { askGit, splitOnNul } from './git.ts';
import { hashFiles } from './tree/compare.ts';

/** A file with an edit that no diff shows, and the mark that tells git to pass over it. */
export type MarkedEdit = { path: string; mark: 'assume-unchanged' | 'skip-worktree' };

/** `ls-files -v` puts H before an ordinary file, S before a skipped one, and either in lower case if assumed unchanged. */
const MARKED_FILE = /^([hsS]) 100\d+ (\w+) 0\t(.*)/s;

/** The marked files under a root that differ from the index. One that a sparse checkout leaves out does not. */
export async function listMarkedEdits(root: string): Promise<MarkedEdit[]> {
  const listed = await askGit(root, ['ls-files', '-zvs']);
  const marked = splitOnNul(listed ?? '').flatMap((entry): (MarkedEdit & { id: string })[] => {
    const [, tag, id = '', path = ''] = MARKED_FILE.exec(entry) ?? [];
    return tag ? [{ path, id, mark: tag === 'h' ? 'assume-unchanged' : 'skip-worktree' }] : [];
  });
  const ids = await hashFiles(
    root,
    marked.map(({ path }) => path),
  );
  return marked
    .filter(({ path, id, mark }) => (ids.has(path) ? ids.get(path) !== id : mark === 'assume-unchanged'))
    .map(({ path, mark }) => ({ path, mark }));
}
