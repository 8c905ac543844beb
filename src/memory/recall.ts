import { conversationPath, type Conversation } from '../conversations/store.ts';
import { quickHash } from '../hosts/antigravity/transcript/current-turn.ts';
import { peekSettings } from '../core/config-file.ts';
import { readCache, writeState } from '../core/state.ts';

/** What a conversation has had from recall: the hashes of its latest prompts, and the notes shown. */
type Recalled = { prompts: string[]; notes: string[] };

const REMEMBERED = 200;

/** The notes that a prompt clearly concerns, quoted, the first time that this conversation hears it. */
export async function recallFor(conversation: Conversation, prompt: string | undefined): Promise<string[]> {
  if (!prompt) return [];
  const path = conversationPath(conversation.id, 'recalled.json');
  const before = readCache<Recalled>(path) ?? { prompts: [], notes: [] };
  const hash = quickHash(prompt);
  if (before.prompts.includes(hash)) return [];
  const { memory, workspace } = peekSettings();
  if (memory === false) return [];

  const ceiling =
    process.env.CHATGPT_BRAIN_WORKSPACE?.trim() || (typeof workspace === 'string' ? workspace : undefined);
  const { findNotesForPrompt } = await import('./find-for-prompt.ts');
  const found = await findNotesForPrompt(conversation, prompt, { ceiling, shown: before.notes });
  writeState(path, {
    prompts: [...before.prompts, hash].slice(-REMEMBERED),
    notes: [...before.notes, ...(found?.ids ?? [])].slice(-REMEMBERED),
  } satisfies Recalled);
  return found ? [found.message] : [];
}
