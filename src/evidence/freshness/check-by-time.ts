import type { LedgerEntry } from '../ledger/store.ts';
import type { Tree } from '../../workspace/tree/tree.ts';
import { findDeletionAfter } from './deletions.ts';
import { isOutput, isRegenerated, isEditBeforeRun, changedDuringRun } from './edits.ts';
import type { TreeCapture } from './tree-captures.ts';
import { findTestOutputs } from './test-outputs.ts';
import type { PendingRun } from './pending-run.ts';
import { readFileChanges, type ChangedPath, type FileChanges } from './file-changes.ts';

/** Without `staleBecause`, the run ran on the tree as it is now. */
export type Freshness = Pick<LedgerEntry, 'wrote' | 'touched' | 'staleBecause'>;

const MOST_TOUCHED = 500;

/**
 * Decides, once, whether each finished run saw the present tree. Capture comes after the fact, so this goes
 * by the times of files and the order of steps. From then on, content alone decides.
 */
export async function checkFreshness(
  pendingRuns: PendingRun[],
  tree: Tree,
  recorded: LedgerEntry[],
  previous?: TreeCapture,
): Promise<Map<PendingRun, Freshness>> {
  const results = new Map<PendingRun, Freshness>();
  if (pendingRuns.length === 0) return results;
  const since = Math.min(...pendingRuns.map(({ run }) => run.startedAt));
  const actions = new Set(pendingRuns.flatMap(({ neighbours }) => Object.values(neighbours()).flat()));
  const changes = await readFileChanges(
    tree,
    since,
    [...actions].sort((a, b) => a.startedAt - b.startedAt),
    previous,
  );

  const outputs = findTestOutputs(recorded, tree);
  const writtenBefore = new Set(recorded.flatMap(({ wrote }) => wrote));
  const excused = new Map<PendingRun, ChangedPath[]>();
  for (const pending of pendingRuns) {
    const { identity, outcome } = pending.run;
    const before = new Set(
      recorded.findLast((entry) => entry.identity === identity && entry.touched)?.touched,
    );
    const during = changedDuringRun(pending, changes);
    const own = during.filter((file) =>
      isOutput(file, pending, changes, writtenBefore.has(file.path) || before.has(file.path)),
    );
    excused.set(pending, [...own, ...during.filter((file) => isRegenerated(file, pending, changes, before))]);
    const wrote = outcome === null ? [] : own.map(({ path }) => path).sort();
    const touched =
      outcome === null || during.length === 0
        ? undefined
        : during.slice(0, MOST_TOUCHED).map(({ path }) => path);
    for (const path of wrote) outputs.add(path);
    results.set(pending, { wrote, touched });
  }

  const context = {
    changes,
    missing: [
      ...new Set([
        ...Object.keys(tree.snapshot.files).filter((path) => tree.snapshot.files[path] === null),
        ...(changes.changed ?? []),
      ]),
    ],
    isOutput: (path: string) => outputs.has(path),
    duringTests: (at: number) =>
      pendingRuns.some(({ run, endedBy }) => run.outcome !== null && run.startedAt <= at && at <= endedBy),
  };
  for (const [sighting, settlement] of results) {
    const edited = findEditAfter(sighting, changes, new Set(excused.get(sighting)), outputs);
    settlement.staleBecause =
      edited === undefined ? findDeletionAfter(sighting, context) : `${edited} changed`;
  }
  return results;
}

function findEditAfter(
  pending: PendingRun,
  changes: FileChanges,
  excused: Set<ChangedPath>,
  outputs: Set<string>,
): string | undefined {
  const byAgent = pending
    .neighbours()
    .later.find(({ edited }) => edited !== undefined && !changes.isIgnored(edited));
  const counts = (file: ChangedPath): boolean =>
    file.at >= pending.run.startedAt &&
    !excused.has(file) &&
    !outputs.has(file.path) &&
    !isEditBeforeRun(file, pending, changes);
  return byAgent?.edited ?? changes.files.find(counts)?.path;
}
