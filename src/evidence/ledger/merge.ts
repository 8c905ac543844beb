import type { PendingRun } from '../freshness/pending-run.ts';
import type { TranscriptDelta } from '../sources/transcript.ts';
import type { Ledger } from './store.ts';

/** Oldest first. Transcripts are read before the lock is taken, so another process may have recorded some since. */
export function keepUnrecorded({ runs }: Ledger, pendingRuns: PendingRun[]): PendingRun[] {
  const finished = new Set(runs.filter(({ status }) => status === 'finished').map(({ id }) => id));
  return pendingRuns
    .filter(({ run }) => !finished.has(run.id))
    .sort((a, b) => a.run.startedAt - b.run.startedAt);
}

/** A run that was unfinished when last seen is replaced by its new state. */
export function mergeIntoLedger(
  { runs, transcripts }: Ledger,
  added: PendingRun[],
  deltas: TranscriptDelta[],
): Ledger {
  const byId = new Map(runs.map((entry) => [entry.id, entry]));
  for (const { run } of added) {
    // An unfinished run is read again at every capture. It keeps its first capture time, or it would never expire.
    const seenAt = run.status === 'finished' ? undefined : byId.get(run.id)?.capturedAt;
    byId.set(run.id, { ...run, capturedAt: seenAt ?? Date.now() });
  }
  const bookmarks = deltas.map(
    ({ conversationId: id, stamp }) => [id, { ...transcripts[id], stamp }] as const,
  );
  return {
    runs: [...byId.values()].sort((a, b) => a.startedAt - b.startedAt),
    transcripts: { ...transcripts, ...Object.fromEntries(bookmarks) },
  };
}
