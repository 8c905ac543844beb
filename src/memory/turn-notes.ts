import { conversationPath, type Conversation } from '../conversations/store.ts';
import { readTurns } from '../hosts/antigravity/transcript/turns.ts';
import { digest } from '../core/digest.ts';
import { readCache, writeState } from '../core/state.ts';
import type { Note } from './note.ts';
import { redactAndClip } from './words.ts';

export type NewTurns = {
  notes: Note[];
  /** Whether a note is of a turn that the user has since undone. */
  isUndone: (note: Note) => boolean;
  /** To be called once the notes are saved. */
  markTaken: () => void;
};

/** Each answered turn is taken once, so one that was folded or dropped stays so. A new answer is news. */
export function noteNewTurns(conversation: Conversation): NewTurns {
  const path = conversationPath(conversation.id, 'noted.json');
  const taken = new Set(readCache<{ turns: string[] }>(path)?.turns);
  const turns = readTurns(conversation).map((turn) => ({
    ...turn,
    id: digest([conversation.id, turn.key]).slice(0, 10),
    version: digest([turn.key, turn.answer]),
  }));
  const fresh = turns.filter(({ answer, version }) => answer !== '' && !taken.has(version));
  const standing = new Set(turns.map(({ id }) => id));
  // A compacted transcript has lost its first turns, which were not undone.
  const firstAt = turns[0]?.startedAt ?? Infinity;
  return {
    notes: fresh.map(({ id, startedAt, request, answer }) => ({
      id,
      kind: 'turn',
      at: startedAt,
      conversationId: conversation.id,
      ...redactAndClip(request, answer),
    })),
    isUndone: ({ id, kind, at, conversationId }) =>
      kind === 'turn' && conversationId === conversation.id && at >= firstAt && !standing.has(id),
    markTaken() {
      if (fresh.length > 0) writeState(path, { turns: [...taken, ...fresh.map(({ version }) => version)] });
    },
  };
}
