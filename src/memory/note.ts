import * as v from 'valibot';
import { optionalString } from '../core/state-file.ts';

export const noteShape = v.object({
  /** For a consult, its job’s id. */
  id: v.string(),
  /** A digest replaces all the turns of a conversation that has become idle. `openviking` is never stored. */
  kind: v.picklist(['turn', 'digest', 'consult', 'openviking']),
  at: v.number(),
  /** Absent for a consult from the command line. */
  conversationId: optionalString,
  /** What was asked, on one line. */
  title: v.string(),
  text: v.string(),
});

/** One thing remembered, already redacted. */
export type Note = v.InferInput<typeof noteShape>;

/** A finished turn or consult, whole and not yet redacted. */
export type Exchange = Omit<Note, 'title' | 'text'> & { question: string; answer: string };

/** The user's own calendar day, as 2026-03-14. */
export function formatDay({ at }: Note): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export const sortOldestFirst = <T extends Pick<Note, 'at'>>(notes: T[]): T[] =>
  notes.toSorted((a, b) => a.at - b.at);
