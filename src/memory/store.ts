import { rmSync } from 'node:fs';
import * as v from 'valibot';
import { digest } from '../core/digest.ts';
import { Failure } from '../core/failure.ts';
import { withLock } from '../core/lock.ts';
import { defineStateFile, stringList } from '../core/state-file.ts';
import { memoryPath, recentFile } from './files.ts';
import { storeIndex } from './note-index.ts';
import { noteShape, type Note } from './note.ts';

/** How far the jobs have been looked through, and which of those seen may still finish. */
export type JobCursor = { after: string; waiting: string[] };

/** A workspace's memory. Its notes are oldest first. */
export type Memory = { notes: Note[]; jobs: JobCursor };

const RECENT_NOTES = 500;

const notesFile = defineStateFile(
  v.object({ notes: v.array(noteShape), jobs: v.object({ after: v.string(), waiting: stringList }) }),
);
const sinceFile = defineStateFile(v.object({ at: v.number() }));

export const withMemoryLock = <T>(root: string, work: () => T | Promise<T>): Promise<T> =>
  withLock(`memory-${digest(root)}`, work);

export function readMemory(root: string): Memory {
  try {
    return notesFile.read(memoryPath(root, 'notes')) ?? { notes: [], jobs: { after: '', waiting: [] } };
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
  recentFile.write(memoryPath(root, 'recent'), { notes, index: storeIndex(notes) });
  notesFile.write(memoryPath(root, 'notes'), memory);
}

/** Transcripts and jobs outlive their notes, and would bring forgotten notes back. What began before this time is never noted. */
export const readMemoryStart = (root: string): number => sinceFile.read(memoryPath(root, 'since'))?.at ?? 0;

export const ignoreEarlierHistory = (root: string): void =>
  sinceFile.write(memoryPath(root, 'since'), { at: Date.now() });

/** Clears a workspace's memory for good, damaged or not, and says how many notes it held. */
export function forgetNotes(root: string): Promise<number> {
  return withMemoryLock(root, () => {
    const count = notesFile.peek(memoryPath(root, 'notes'))?.notes.length ?? 0;
    ignoreEarlierHistory(root);
    for (const file of ['recent', 'notes'] as const) rmSync(memoryPath(root, file), { force: true });
    return count;
  });
}
