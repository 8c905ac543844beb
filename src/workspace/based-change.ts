import { readChange, type Change } from './change.ts';
import type { Workspace } from './roots.ts';

/** A change, with its base in words. */
export type BasedChange = Change & { base: string };

export const EMPTY_BASE = 'the empty repository';

/** The change since the merge base with `base`, or since HEAD. `why` says how that base was chosen. */
export async function readChangeAgainst(
  workspace: Workspace,
  base?: string,
  why?: string,
): Promise<BasedChange> {
  const change = await readChange(workspace, { base });
  const commit = change.baseCommit?.slice(0, 10);
  const origin = why ?? (base === undefined ? 'HEAD' : `the merge base with ${base}`);
  return { ...change, base: commit ? `${commit} (${origin})` : EMPTY_BASE };
}
