// Which checks speak for a file. This module is pure.
import type { Check, ProjectChecks } from './check.ts';

/** The folders that hold a path, nearest first and ending with the root's ''. */
export function listFoldersAbove(path: string): string[] {
  const names = path.split('/').slice(0, -1);
  return [...names.map((_, dropped) => names.slice(0, names.length - dropped).join('/')), ''];
}

/**
 * The package that a file belongs to, and the checks whose run includes that file, the package's own first. Checks
 * of one kind are alternatives: a pass of any of them serves. Being above a package is not enough, because a root
 * `npm test` does not test a `backend/` in Python.
 */
export function findCoveringChecks(
  { checks, packages }: Pick<ProjectChecks, 'checks' | 'packages'>,
  path: string,
): { folder: string; checks: Check[] } {
  const folder = listFoldersAbove(path).find((above) => packages.includes(above)) ?? '';
  const covering = [
    ...checks.filter((check) => check.folder === folder),
    ...checks.filter((check) => check.covers?.includes(folder)),
  ];
  // One folder can hold packages in two languages, and the tests of one say nothing about the other.
  const extension = path.slice(path.lastIndexOf('.') + 1).toLowerCase();
  const isClaimed = covering.some(({ extensions }) => extensions?.includes(extension));
  const fitting = covering.filter(
    ({ extensions }) => !isClaimed || (extensions?.includes(extension) ?? true),
  );
  const isOutranked = (check: Check): boolean =>
    fitting.some((other) => other.kind === check.kind && rank(other) > rank(check));
  return { folder, checks: fitting.filter((check) => !isOutranked(check)) };
}

/** The user's own choice comes first. A check that the change adds comes last, or a trivial one would do. */
const rank = ({ addedByUser, addedByChange }: Check): number => (addedByUser ? 2 : addedByChange ? 0 : 1);

/** Whether a pass of `outer` makes a run of `inner` needless. */
export const includesCheck = (outer: Check, inner: Check): boolean =>
  !inner.required &&
  !inner.addedByUser &&
  rank(outer) >= rank(inner) &&
  outer.kind === inner.kind &&
  (outer.covers?.includes(inner.folder) ?? false) &&
  (!outer.extensions || outer.extensions.join() === inner.extensions?.join());

export const isSameCheck = (
  a: Pick<Check, 'folder' | 'command'>,
  b: Pick<Check, 'folder' | 'command'>,
): boolean => a.folder === b.folder && a.command === b.command;

/** The checks that a change to these files calls for. */
export function listChecksFor(project: Pick<ProjectChecks, 'checks' | 'packages'>, paths: string[]): Check[] {
  const covering = new Set(paths.flatMap((path) => findCoveringChecks(project, path).checks));
  return project.checks.filter((check) => covering.has(check) || (check.required && paths.length > 0));
}
