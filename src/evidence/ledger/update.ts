import { digest } from '../../core/digest.ts';
import { messageOf } from '../../core/failure.ts';
import { withLock } from '../../core/lock.ts';
import type { Settings } from '../../core/settings.ts';
import { compareTrees, chooseTreeId, chooseTreesToKeep } from '../freshness/check-by-content.ts';
import { captureTree, readCaptures, isSameCapture, writeCaptures } from '../freshness/tree-captures.ts';
import { findTestOutputs } from '../freshness/test-outputs.ts';
import { checkFreshness } from '../freshness/check-by-time.ts';
import type { PendingRun } from '../freshness/pending-run.ts';
import { loadLedger, pruneLedger, toRun, saveLedger, type LedgerEntry, type Ledger } from './store.ts';
import type { TranscriptDelta } from '../sources/transcript.ts';
import type { Evidence, Run } from '../run.ts';
import { Tree } from '../../workspace/tree/tree.ts';

/** Of a long backlog, only the latest runs can still describe the tree. */
const MOST_SETTLED = 200;

type Additions = { sightings?: PendingRun[]; news?: TranscriptDelta[] };

/** The whole ledger, judged against a tree, or against the reason why the tree could not be read. */
export type LedgerView = {
  evidence: Evidence[];
  tree: Tree | Error;
  /** The untracked files that are the tests' doing. */
  outputs: Set<string>;
};

/** `changes` tells how each tree that runs are tied to differs from the present one. */
type Bound = { changes: Map<string, string | undefined>; outputs: Set<string> };

/** Looks at the tree, adds what is new to the ledger, and judges all of it. */
export async function updateLedger(
  root: string,
  settings: Settings,
  { sightings = [], news = [] }: Additions,
): Promise<LedgerView> {
  const tree = await Tree.read(root).catch((error: unknown) =>
    error instanceof Error ? error : new Error(messageOf(error)),
  );
  return withLock(`ledger-${digest(root)}`, async () => {
    const stored = loadLedger(root);
    // Another process may have captured the same transcript meanwhile.
    const finished = new Set(stored.runs.filter(({ status }) => status === 'finished').map(({ id }) => id));
    const added = [...sightings, ...news.flatMap((item) => item.pendingRuns)]
      .sort((a, b) => a.run.startedAt - b.run.startedAt)
      .filter(({ run }) => !finished.has(run.id));
    const merged = merge(stored, added, news);
    const blind = tree instanceof Error ? `the tree could not be read (${tree.message})` : undefined;
    const { changes, outputs }: Bound =
      tree instanceof Error
        ? { changes: new Map(), outputs: new Set() }
        : await bind(merged, added, tree, news.length > 0);

    const ledger = pruneLedger(merged, settings);
    const evidence = ledger.runs.map((entry): Evidence => {
      const compared = entry.tree !== undefined && changes.has(entry.tree);
      const staleBecause = compared
        ? changes.get(entry.tree ?? '')
        : (disqualification(entry) ?? entry.staleBecause ?? blind ?? 'the tree may have changed');
      return { ...toRun(entry), current: staleBecause === undefined, staleBecause };
    });
    if (added.length + news.length > 0 || ledger.runs.length < stored.runs.length) saveLedger(root, ledger);
    return { evidence, tree, outputs };
  });
}

function disqualification({ source, outside, status }: Run): string | undefined {
  if (source === 'reported') return 'it was reported, not witnessed';
  if (outside) return 'it is not known to have run in this workspace';
  return {
    finished: undefined,
    running: 'it is still running',
    cancelled: 'it did not finish',
    denied: 'it never ran',
  }[status];
}

function merge({ runs, transcripts }: Ledger, added: PendingRun[], news: TranscriptDelta[]): Ledger {
  const byId = new Map(runs.map((entry) => [entry.id, entry]));
  for (const { run } of added) {
    // An unfinished run is read again and again, which must not keep it young.
    const seenAt = run.status === 'finished' ? undefined : byId.get(run.id)?.capturedAt;
    byId.set(run.id, { ...run, capturedAt: seenAt ?? Date.now() });
  }
  const bookmarks = news.map(({ conversationId: id, stamp }) => [id, { ...transcripts[id], stamp }] as const);
  return {
    runs: [...byId.values()].sort((a, b) => a.startedAt - b.startedAt),
    transcripts: { ...transcripts, ...Object.fromEntries(bookmarks) },
  };
}

/** Ties the new runs that saw this tree to it, and compares it with the trees of earlier runs. */
async function bind({ runs }: Ledger, added: PendingRun[], tree: Tree, hasNews: boolean): Promise<Bound> {
  const { latest, trees } = readCaptures(tree.root);
  const entries = new Map<string, LedgerEntry>(runs.map((entry) => [entry.id, entry]));
  const eligible = added.filter(({ run }) => disqualification(run) === undefined).slice(-MOST_SETTLED);
  const matching: LedgerEntry[] = [];
  for (const [{ run }, settlement] of await checkFreshness(eligible, tree, runs, latest)) {
    const entry = Object.assign(entries.get(run.id) ?? {}, settlement) as LedgerEntry;
    if (entry.staleBecause === undefined) matching.push(entry);
  }

  const outputs = findTestOutputs(runs, tree);
  const changes = await compareTrees(trees, tree, outputs);
  const id = chooseTreeId(tree, changes);
  for (const entry of matching) entry.tree = id;
  changes.set(id, undefined);

  const kept = chooseTreesToKeep({ [id]: tree.snapshot, ...trees }, runs);
  // A run keeps its last reason once its tree is no longer compared.
  for (const entry of runs)
    if (entry.tree !== undefined && !(entry.tree in kept)) entry.staleBecause ??= changes.get(entry.tree);

  const look = captureTree(tree, latest);
  if (hasNews || added.length > 0 || !isSameCapture(latest, look))
    writeCaptures(tree.root, { latest: look, trees: kept });
  return { changes, outputs };
}
