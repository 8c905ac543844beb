import type { Conversation } from '../src/conversations/store.ts';
import type { HookPayload } from '../src/hosts/antigravity/hooks.ts';
import { trackCurrentTurn, type CurrentTurn } from '../src/hosts/antigravity/transcript/current-turn.ts';
import { peekSettings } from '../src/core/config-file.ts';
import { conversationOwner, listOpenJobs } from '../src/jobs/indexes.ts';
import { recallFor } from '../src/memory/recall.ts';
import { hasTurnStart, isGateOn } from '../src/nudges/gate-state.ts';
import { takeStuckNotice } from '../src/nudges/stuck-notice.ts';
import { runHook } from './run-hook.ts';

runHook('PreInvocation', async (conversation, payload) => {
  const turn = lazyTurn(conversation, payload);
  const steps = [
    () => prepareGate(conversation, turn),
    () => jobNotices(conversation, turn),
    () => takeStuckNotice(conversation),
    async () => recallFor(conversation, payload.lastUserInput ?? turn().request),
  ];
  const messages: string[] = [];
  // A fault in one must not silence the others.
  for (const step of steps) messages.push(...(await step().catch(() => [])));
  return messages.length > 0 ? inject(messages) : undefined;
});

function lazyTurn(conversation: Conversation, payload: HookPayload): () => CurrentTurn {
  let turn: CurrentTurn | undefined;
  return () => (turn ??= trackCurrentTurn(conversation, payload));
}

async function prepareGate(conversation: Conversation, turn: () => CurrentTurn): Promise<string[]> {
  if (isGateOn() && !hasTurnStart(conversation.id, turn().id)) {
    const { markTurnStart } = await import('../src/nudges/gate.ts');
    await markTurnStart(conversation, turn().id);
  }
  return [];
}

async function jobNotices({ id }: Conversation, turn: () => CurrentTurn): Promise<string[]> {
  const jobs = listOpenJobs(conversationOwner(id));
  if (jobs.length === 0) return [];
  const { takeNewNotices } = await import('../src/jobs/notices.ts');
  return takeNewNotices(id, turn().id, jobs);
}

function inject(messages: string[]): object {
  const text = messages.map((message) => `[dualbrain] ${message}`).join('\n');
  const step =
    peekSettings().injection === 'ephemeral'
      ? { ephemeralMessage: text }
      : { systemMessage: { systemMessage: text } };
  return { injectSteps: [step] };
}
