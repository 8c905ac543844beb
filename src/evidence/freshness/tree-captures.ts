import { digest } from '../../core/digest.ts';
import { readCache, writeState } from '../../core/state.ts';
import { workspaceStatePath } from '../../workspace/roots.ts';
import type { Tree, TreeSnapshot } from '../../workspace/tree/tree.ts';

/** The tree as a capture saw it. */
export type TreeCapture = {
  at: number;
  snapshot: TreeSnapshot;
  ignored: string[];
  /** When each file that HEAD has was first seen to be missing. */
  goneSince: Record<string, number>;
};

/** The latest look, and by their ids the trees that recent runs are known to have run on. */
export type TreeCaptures = { latest?: TreeCapture; trees: Record<string, TreeSnapshot> };

const MOST_IGNORED = 1000;

const capturesPath = (root: string): string => workspaceStatePath(root, 'trees.json');

export const readCaptures = (root: string): TreeCaptures =>
  readCache<TreeCaptures>(capturesPath(root)) ?? { trees: {} };

export const writeCaptures = (root: string, captures: TreeCaptures): void =>
  writeState(capturesPath(root), captures);

export function captureTree({ snapshot, listing }: Tree, previous?: TreeCapture): TreeCapture {
  const at = Date.now();
  const gone = Object.keys(snapshot.files).filter((path) => snapshot.files[path] === null);
  const goneSince = Object.fromEntries(gone.map((path) => [path, previous?.goneSince[path] ?? at]));
  return { at, snapshot, ignored: listing.ignored.slice(0, MOST_IGNORED), goneSince };
}

export const isSameCapture = (a: TreeCapture | undefined, b: TreeCapture): boolean =>
  digest([a?.snapshot, a?.ignored]) === digest([b.snapshot, b.ignored]);
