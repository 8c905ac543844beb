import { rmSync, statSync } from 'node:fs';
import { DAY_MS } from '../core/text.ts';
import { conversationPath, listConversations, transcriptFiles } from './store.ts';

/** Forgets the conversations that have been silent for `days`. One that is taken up again is simply seen anew. */
export function pruneConversations(days: number): void {
  const isRecent = (path: string): boolean =>
    (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() - days * DAY_MS;
  for (const conversation of listConversations()) {
    const folder = conversationPath(conversation.id);
    if (isRecent(folder) || transcriptFiles(conversation).some(isRecent)) continue;
    rmSync(folder, { recursive: true, force: true });
  }
}
