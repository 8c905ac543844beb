// A deleted file leaves no time of its own, only that of its folder.
import { join } from 'node:path';
import { changedAt, statIfPresent } from '../../workspace/tree/fingerprint.ts';
import type { FileAction, PendingRun } from './pending-run.ts';
import { exists, getParent, type FileChanges } from './file-changes.ts';

const BULK_DELETE = /\b(clean|stash|checkout|switch|reset|delete|rm|del|Remove-Item)\b/i;

type DeletionContext = {
  changes: FileChanges;
  /** The paths that are missing, though HEAD or the previous capture had them. */
  missing: string[];
  /** Whether a path does not count, such as a test's output. */
  isExempt: (path: string) => boolean;
  /** Whether some test run, which may make and remove files as it likes, was going on at that time. */
  isDuringTests: (at: number) => boolean;
};

/** What may have been deleted after a run began, as a clause. */
export function findDeletionAfter(
  pending: PendingRun,
  { changes, missing, isExempt, isDuringTests }: DeletionContext,
): string | undefined {
  const { root, previous, isIgnored } = changes;
  const { run, startedBy, endedBy } = pending;
  const { earlier, later } = pending.neighbours();

  const madeLately = earlier
    .filter(({ endedBy: made }) => made >= (previous?.at ?? 0))
    .flatMap(({ edited }) => edited ?? []);
  const removedLater = later.flatMap(({ removed }) => removed);
  const gone = [...new Set([...removedLater, ...missing, ...madeLately])].filter(
    (path) => !exists(root, path),
  );
  const matters = (path: string): boolean => !isIgnored(path) && !isExempt(path);
  const wentBefore = (path: string): boolean =>
    !later.some((action) => removes(action, path)) &&
    ((previous?.goneSince[path] ?? Infinity) <= startedBy ||
      removes(
        earlier.findLast((action) => action.edited === path || removes(action, path)),
        path,
      ));
  const deleted = gone.find(
    (path) => matters(path) && !wentBefore(path) && readFolderTime(root, path) >= run.startedAt,
  );
  if (deleted !== undefined) return `${deleted} was deleted`;

  // A file that no capture ever saw shows only as a change of its folder with nothing to account for it.
  const irrelevant = [...gone, ...(previous?.ignored ?? [])].filter(
    (path) => !matters(path) && !exists(root, path),
  );
  const duringBulkDelete = (at: number): boolean =>
    later.some(
      (action) => action.startedAt <= at && at <= action.endedBy && BULK_DELETE.test(action.command ?? ''),
    );
  const emptied = changes.folders.find(
    ({ path, at }) =>
      at >= run.startedAt &&
      ((at > endedBy && !isDuringTests(at)) || duringBulkDelete(at)) &&
      !irrelevant.some((lost) => getParent(lost) === path),
  );
  return emptied && `a file was removed from ${emptied.path === '.' ? 'the top folder' : `${emptied.path}/`}`;
}

const removes = (action: FileAction | undefined, path: string): boolean =>
  action?.removed.some((removed) => path === removed || path.startsWith(`${removed}/`)) ?? false;

function readFolderTime(root: string, path: string): number {
  const stats = statIfPresent(join(root, getParent(path)));
  if (stats) return changedAt(stats);
  return path === '.' ? Infinity : readFolderTime(root, getParent(path));
}
