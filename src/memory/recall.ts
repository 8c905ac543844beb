import * as v from 'valibot';
import type { Conversation } from '../conversations/conversation.ts';
import { conversationPath } from '../conversations/store.ts';
import { peekSettings } from '../core/config-file.ts';
import { defineStateFile, stringList } from '../core/state-file.ts';
import { quickHash } from '../core/text.ts';

/** What a conversation has had from recall: the hashes of its latest prompts, and the notes shown. */
const recalledFile = defineStateFile(v.object({ prompts: stringList, notes: stringList }));

const REMEMBERED = 200;

/** The notes that a prompt clearly concerns, quoted, the first time that this conversation is given it. */
export async function recallFor(conversation: Conversation, prompt: string | undefined): Promise<string[]> {
  if (!prompt) return [];
  const path = conversationPath(conversation.id, 'recalled.json');
  const before = recalledFile.peek(path) ?? { prompts: [], notes: [] };
  const hash = quickHash(prompt);
  if (before.prompts.includes(hash)) return [];
  const { memory, workspace } = peekSettings();
  if (memory === false) return [];

  const ceiling =
    process.env.CHATGPT_BRAIN_WORKSPACE?.trim() || (typeof workspace === 'string' ? workspace : undefined);
  const { findNotesForPrompt } = await import('./find-for-prompt.ts');
  const found = await findNotesForPrompt(conversation, prompt, { ceiling, shown: before.notes });
  recalledFile.write(path, {
    prompts: [...before.prompts, hash].slice(-REMEMBERED),
    notes: [...before.notes, ...(found?.ids ?? [])].slice(-REMEMBERED),
  });
  return found ? [found.message] : [];
}
