import { readChange, type Change } from './change.ts';
import type { Workspace } from './roots.ts';

/** A change, with its base in words. */
export type BasedChange = Change & { base: string };

/** `why` says how the commit was chosen. */
export const describeBase = (commit: string | undefined, why: string): string =>
  commit ? `${commit.slice(0, 10)} (${why})` : 'the empty repository';

/** The change since the merge base with `base`, or since HEAD. */
export async function readChangeAgainst(workspace: Workspace, base?: string): Promise<BasedChange> {
  const change = await readChange(workspace, { base });
  const why = base === undefined ? 'HEAD' : `the merge base with ${base}`;
  return { ...change, base: describeBase(change.baseCommit, why) };
}
