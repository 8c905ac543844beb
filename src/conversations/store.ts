import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listNames, readCache, statePath, writeState } from '../core/state.ts';
import { readHeadCommits } from './start-commits.ts';

/** What the host has told us of a conversation. The model controls none of it. */
export type Conversation = {
  id: string;
  workspacePaths: string[];
  transcriptPath?: string;
  /** The conversation's own folder, where the agent keeps its plan and walkthrough. */
  artifactsDir?: string;
  model?: string;
  firstSeenAt: number;
  /** HEAD of each workspace when the conversation was first seen. */
  startCommits?: Record<string, string>;
};

export type ConversationUpdate = Omit<Conversation, 'firstSeenAt' | 'startCommits'>;

/** An id becomes a folder name, so anything unlike the host's ids is no id. */
export const isConversationId = (id: unknown): id is string =>
  typeof id === 'string' && /^\w[\w-]{0,127}$/.test(id);

export const conversationPath = (id: string, ...inside: string[]): string =>
  statePath('conversations', id, ...inside);

export const findConversation = (id: string): Conversation | undefined =>
  readCache(conversationPath(id, 'host.json'));

export function listConversations(): Conversation[] {
  return listNames(statePath('conversations')).flatMap(
    (id) => (isConversationId(id) && findConversation(id)) || [],
  );
}

/** Stores what a hook saw, and writes nothing when that is no news. */
export function rememberConversation(seen: ConversationUpdate): Conversation {
  const known = findConversation(seen.id);
  const conversation: Conversation = {
    id: seen.id,
    workspacePaths: seen.workspacePaths,
    transcriptPath: seen.transcriptPath ?? known?.transcriptPath,
    artifactsDir: seen.artifactsDir ?? known?.artifactsDir,
    model: seen.model ?? known?.model,
    firstSeenAt: known?.firstSeenAt ?? Date.now(),
    startCommits: known?.startCommits ?? readHeadCommits(seen.workspacePaths),
  };
  if (JSON.stringify(conversation) !== JSON.stringify(known)) {
    writeState(conversationPath(seen.id, 'host.json'), conversation);
  }
  return conversation;
}

/** The conversation behind an MCP call. Where hooks do not run, its folder still leads to the transcript. */
export function conversationOfCall(meta: Record<string, unknown> = {}): Conversation | undefined {
  const id = meta['antigravity.google/conversation_id'];
  const folder = meta['antigravity.google/artifacts_dir'];
  if (!isConversationId(id)) return undefined;
  const known = findConversation(id);
  if (known?.artifactsDir !== undefined || typeof folder !== 'string') {
    return known ?? { id, workspacePaths: [], firstSeenAt: Date.now() };
  }
  return rememberConversation({ id, workspacePaths: known?.workspacePaths ?? [], artifactsDir: folder });
}

/** The transcript files that exist, the full one first. */
export function transcriptFiles({ transcriptPath, artifactsDir }: Conversation): string[] {
  const named =
    transcriptPath ?? (artifactsDir && join(artifactsDir, '.system_generated/logs/transcript.jsonl'));
  if (!named) return [];
  const forms = ['transcript_full.jsonl', 'transcript.jsonl'].map((name) =>
    named.replace(/transcript(_full)?\.jsonl$/, name),
  );
  return [...new Set(forms)].filter((path) => existsSync(path));
}
