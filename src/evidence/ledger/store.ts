import type { Settings } from '../../core/settings.ts';
import { readState, writeState } from '../../core/state.ts';
import { DAY_MS, byteLength } from '../../core/text.ts';
import { workspaceStatePath } from '../../workspace/roots.ts';
import type { Run } from '../run.ts';

export type LedgerEntry = Run & {
  capturedAt: number;
  /** Why it can never be current, or why it was not when its tree was last compared. */
  staleBecause?: string;
  /** The files that changed while a test ran. */
  touched?: string[];
};

/** How far a conversation's transcript has been read. */
export type Bookmark = {
  /** The sizes and times of its files. */
  stamp: string;
  /** The latest of its runs that has left the ledger, so that reading again brings none of those back. */
  dropped?: string;
};

export type Ledger = { runs: LedgerEntry[]; transcripts: Record<string, Bookmark> };

export const MOST_RUNS = 1000;

const ledgerPath = (root: string): string => workspaceStatePath(root, 'ledger.json');

export function loadLedger(root: string): Ledger {
  return { runs: [], transcripts: {}, ...readState<Ledger>(ledgerPath(root)) };
}

export const saveLedger = (root: string, ledger: Ledger): void => writeState(ledgerPath(root), ledger);

export const toRun = ({ capturedAt: _at, staleBecause: _why, touched: _touched, ...run }: LedgerEntry): Run =>
  run;

/** The runs as recorded, oldest first, with nothing captured anew. */
export const readLedger = (root: string): Run[] => loadLedger(root).runs.map(toRun);

export const measureRun = (run: Run): number => byteLength(JSON.stringify(run));

/** Drops what is too old, then the oldest until the rest fits. The newest run always fits. */
export function pruneLedger(
  { runs, transcripts }: Ledger,
  { evidenceDays, evidenceBytes }: Settings,
): Ledger {
  const oldest = Date.now() - evidenceDays * DAY_MS;
  const kept = new Set<LedgerEntry>();
  let size = 0;
  for (const entry of runs.filter(({ capturedAt }) => capturedAt >= oldest).reverse()) {
    size += measureRun(entry);
    if (kept.size === MOST_RUNS || (size > evidenceBytes && kept.size > 0)) break;
    kept.add(entry);
  }
  const bookmarks = { ...transcripts };
  for (const entry of runs) {
    const { id, conversationId = '' } = entry;
    const bookmark = bookmarks[conversationId];
    if (bookmark && !kept.has(entry)) bookmarks[conversationId] = { ...bookmark, dropped: id };
  }
  return { runs: runs.filter((entry) => kept.has(entry)), transcripts: bookmarks };
}
