import type { Conversation } from '../conversations/conversation.ts';
import { toRepositoryRoot } from '../workspace/repository.ts';
import { listConversationRoots } from '../workspace/roots.ts';
import { memoryPath, recentFile } from './files.ts';
import { extractSubject, findClearMatches } from './match.ts';
import { quoteNotes } from './quote.ts';
import { makeDigestId } from './summarise.ts';

/** With the hook's label, under 1.5 KB. */
const MESSAGE_BYTES = 1_480;

/** Searches the newest notes of other conversations. `ids` names what need not be shown here again. */
export async function findNotesForPrompt(
  conversation: Conversation,
  prompt: string,
  { ceiling, shown }: { ceiling: string | undefined; shown: string[] },
): Promise<{ message: string; ids: string[] } | undefined> {
  const subject = extractSubject(prompt);
  if (!subject) return undefined;
  const [root] = await listConversationRoots(conversation, ceiling);
  if (!root) return undefined;
  // A linked worktree has notes of its own only until the first update after an upgrade merges them.
  const recent = [...new Set([root, toRepositoryRoot(root)])]
    .map((folder) => recentFile.peek(memoryPath(folder, 'recent')))
    .find(Boolean);
  if (!recent) return undefined;
  // Notes already shown still compete, so that a second prompt on one subject does not bring the runners-up.
  const hits = findClearMatches(recent, subject, (note) => note.conversationId !== conversation.id).filter(
    ({ note }) => !shown.includes(note.id),
  );
  if (hits.length === 0) return undefined;
  const ids = hits.flatMap(({ note: { id, kind, conversationId } }) =>
    kind === 'turn' && conversationId ? [id, makeDigestId(conversationId)] : id,
  );
  return { message: quoteNotes(hits, MESSAGE_BYTES), ids };
}
