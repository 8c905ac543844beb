import { conversationPath } from '../conversations/store.ts';
import type { HookPayload } from '../hosts/antigravity/hooks.ts';
import type { Turn } from '../hosts/antigravity/transcript/turns.ts';
import { readCache, writeState } from '../core/state.ts';

type SendBacks = { turn: string; count: number; executionNum?: number };

const MOST_SEND_BACKS = 2;

/** Every reason starts so. A host might file one as the user's words, and that starts no new turn. */
export const REASON_OPENING = '[dualbrain] This turn changed';

/**
 * If the user's turn may be sent back once more, a function that counts it. Only a new request in the transcript
 * starts the count afresh, whatever a payload says. It is written before the agent hears anything, so a state
 * folder that cannot be written lets the agent go.
 */
export function sendBackAllowance(
  { conversation, executionNum }: HookPayload,
  turns: Turn[],
): (() => void) | undefined {
  const turn = turns.findLast(({ request }) => !request.includes(REASON_OPENING))?.key ?? '';
  const path = conversationPath(conversation.id, 'gate.json');
  const last = readCache<SendBacks>(path);
  // The Stop that follows a send-back is in the same turn, even if the host has reworded our reason.
  const follows = last?.executionNum !== undefined && executionNum === last.executionNum + 1;
  const count = last && (last.turn === turn || follows) ? last.count : 0;
  if (count >= MOST_SEND_BACKS) return undefined;
  return () => writeState(path, { turn, count: count + 1, executionNum } satisfies SendBacks);
}
