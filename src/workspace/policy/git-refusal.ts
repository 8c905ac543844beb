import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../../core/failure.ts';
import { git } from '../git.ts';
import { listAncestors } from '../paths.ts';

/** Fails in a repository that git will not read. Only git knows all that is ignored there, so no walk can stand in. */
export async function requireReadableRepository(folder: string): Promise<void> {
  if (!listAncestors(folder).some((above) => existsSync(join(above, '.git')))) return;
  try {
    await git(folder, ['status', '--porcelain', '--untracked-files=no', '--', '.']);
  } catch (cause) {
    if (messageOf(cause).includes('not a git repository')) return;
    throw new Failure(
      'git-failed',
      'git will not read this repository, so its ignored files cannot be told apart.',
      {
        next: `Name each file, or fix this first: ${messageOf(cause)}`,
        cause,
      },
    );
  }
}
