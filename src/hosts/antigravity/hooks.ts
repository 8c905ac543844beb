import { isConversationId, type ConversationUpdate } from '../../conversations/store.ts';

/** The fields of a hook's input that we use. Hosts differ in which they send. */
export type HookPayload = {
  conversation: ConversationUpdate;
  lastUserInput?: string;
  invocationNum?: number;
  executionNum?: number;
  terminationReason?: string;
  error?: string;
  fullyIdle?: boolean;
};

const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
const number = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

export function parseHookPayload(input: Record<string, unknown>): HookPayload | undefined {
  const { conversationId, workspacePaths } = input;
  if (!isConversationId(conversationId)) return undefined;
  return {
    conversation: {
      id: conversationId,
      workspacePaths: Array.isArray(workspacePaths) ? workspacePaths.flatMap((path) => text(path) ?? []) : [],
      transcriptPath: text(input.transcriptPath) || undefined,
      artifactsDir: text(input.artifactDirectoryPath) || undefined,
      model: text(input.modelName),
    },
    lastUserInput: text(input.lastUserInput),
    invocationNum: number(input.invocationNum),
    executionNum: number(input.executionNum),
    terminationReason: text(input.terminationReason),
    error: text(input.error),
    fullyIdle: typeof input.fullyIdle === 'boolean' ? input.fullyIdle : undefined,
  };
}
