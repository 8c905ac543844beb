import type { Settings } from '../../core/settings-schema.ts';
import { byteLength, DAY_MS } from '../../core/text.ts';
import type { Run } from '../run.ts';
import type { Ledger, LedgerEntry } from './store.ts';

export const MOST_RUNS = 1000;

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
