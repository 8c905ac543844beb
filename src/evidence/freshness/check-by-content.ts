import { digest } from '../../core/digest.ts';
import { plural } from '../../core/text.ts';
import { printable } from '../../workspace/paths.ts';
import type { LedgerEntry } from '../ledger/store.ts';
import type { Tree, TreeSnapshot } from '../../workspace/tree/tree.ts';

type Trees = Record<string, TreeSnapshot>;

const KEPT_TREES = 6;

/** How each kept tree differs from the present one, as a clause; nothing where it does not. */
export async function compareTrees(
  trees: Trees,
  tree: Tree,
  outputs: Set<string>,
): Promise<Map<string, string | undefined>> {
  const compared = Object.entries(trees).map(async ([id, snapshot]) => {
    const changed = (await tree.changesSince(snapshot)).filter((path) => !outputs.has(path));
    return [id, describe(changed)] as const;
  });
  return new Map(await Promise.all(compared));
}

function describe([first, ...others]: string[]): string | undefined {
  if (first === undefined) return undefined;
  return `${printable(first)}${others.length > 0 ? ` and ${plural(others.length, 'other file')}` : ''} changed`;
}

/** The id of the present tree: that of a kept one with the same content, if there is one. */
export function chooseTreeId(tree: Tree, known: Map<string, string | undefined>): string {
  return [...known].find(([, difference]) => difference === undefined)?.[0] ?? digest(tree.snapshot);
}

/** The trees worth comparing again: those of the latest test runs, then of the latest other commands. */
export function chooseTreesToKeep(trees: Trees, entries: LedgerEntry[]): Trees {
  const newest = entries.toReversed();
  const latest = (some: LedgerEntry[]): string[] =>
    [...new Set(some.flatMap(({ tree }) => tree ?? []))].slice(0, KEPT_TREES);
  const kept = [...latest(newest.filter(({ outcome }) => outcome !== null)), ...latest(newest).slice(0, 2)];
  return Object.fromEntries(Object.entries(trees).filter(([id]) => kept.includes(id)));
}
