import * as v from 'valibot';
import type { Conversation } from '../conversations/conversation.ts';
import { conversationPath } from '../conversations/store.ts';
import { digest } from '../core/digest.ts';
import { defineStateFile, stringList } from '../core/state-file.ts';
import { readTurns } from '../hosts/registry.ts';
import type { Note } from './note.ts';
import { redactAndClip } from './words.ts';

const notedFile = defineStateFile(v.object({ turns: stringList }));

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
  const taken = new Set(notedFile.peek(path)?.turns);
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
      if (fresh.length > 0)
        notedFile.write(path, { turns: [...taken, ...fresh.map(({ version }) => version)] });
    },
  };
}
