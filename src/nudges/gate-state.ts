// What a hook needs to know of the gate without loading it.
import { conversationPath } from '../conversations/store.ts';
import type { HookPayload } from '../hosts/antigravity/hooks.ts';
import { peekSettings } from '../core/config-file.ts';
import { readCache } from '../core/state.ts';

// The host's names for an ordinary stop have changed before, so only the others are recognised.
const INTERRUPTED = /cancel|user|error|abort|interrupt|max_|limit|budget|exceed/i;

export function isGateOn(): boolean {
  const { gate } = peekSettings();
  return gate === 'tests' || gate === 'review';
}

/** Whether the agent stopped of its own accord, with nothing left running. */
export function isVoluntaryStop({ terminationReason = '', error, fullyIdle }: HookPayload): boolean {
  return fullyIdle !== false && !error && !INTERRUPTED.test(terminationReason);
}

export const turnStartPath = (conversationId: string): string =>
  conversationPath(conversationId, 'turn-start.json');

export const hasTurnStart = (conversationId: string, turn: string): boolean =>
  readCache<{ turn: string }>(turnStartPath(conversationId))?.turn === turn;
