import { rmSync } from 'node:fs';
import { digest } from '../core/digest.ts';
import { Failure } from '../core/failure.ts';
import { withLock } from '../core/lock.ts';
import { readCache, readState, writeState } from '../core/state.ts';
import { memoryPath } from './files.ts';
import type { IndexedNotes } from './match.ts';
import { storeIndex } from './note-index.ts';
import type { Note } from './note.ts';

/** How far the jobs have been looked through, and which of those seen may still finish. */
export type JobCursor = { after: string; waiting: string[] };

/** A workspace's memory. Its notes are oldest first. */
export type Memory = { notes: Note[]; jobs: JobCursor };

const RECENT_NOTES = 500;

export const withMemoryLock = <T>(root: string, work: () => T | Promise<T>): Promise<T> =>
  withLock(`memory-${digest(root)}`, work);

export function readMemory(root: string): Memory {
  try {
    return readState<Memory>(memoryPath(root, 'notes')) ?? { notes: [], jobs: { after: '', waiting: [] } };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(error.code, error.message, {
      next: `${error.next} Or clear the notes with \`dualbrain forget\`.`,
    });
  }
}

/** Saves the notes, and beside them the newest with their index, so that a hook never reads the rest. */
export function writeMemory(root: string, memory: Memory): void {
  const notes = memory.notes.slice(-RECENT_NOTES);
  writeState(memoryPath(root, 'recent'), { notes, index: storeIndex(notes) } satisfies IndexedNotes);
  writeState(memoryPath(root, 'notes'), memory);
}

/** Transcripts and jobs outlive their notes, so what began before this time is never taken in. */
export const readMemoryStart = (root: string): number =>
  readState<{ at: number }>(memoryPath(root, 'since'))?.at ?? 0;

export const ignoreEarlierHistory = (root: string): void =>
  writeState(memoryPath(root, 'since'), { at: Date.now() });

/** Clears a workspace's memory for good, damaged or not, and says how many notes it held. */
export function forgetNotes(root: string): Promise<number> {
  return withMemoryLock(root, () => {
    const count = readCache<Memory>(memoryPath(root, 'notes'))?.notes.length ?? 0;
    ignoreEarlierHistory(root);
    for (const file of ['recent', 'notes'] as const) rmSync(memoryPath(root, file), { force: true });
    return count;
  });
}
