import { parseObject } from '../../../core/json.ts';
import { getText, type Message } from './messages.ts';

/** A chat as the page loads it: the current branch, oldest first. */
export type History = { messages: Message[]; busy: boolean; work: boolean };

type Node = { message?: Message | null; parent?: string | null };
type Body = {
  messages?: Message[];
  mapping?: Record<string, Node>;
  current_node?: string;
  async_status?: unknown;
  conversation_origin?: string;
};

const ASYNC_OVER = 4;

export function parseHistory(text: string): History | undefined {
  const body: Body = parseObject(text) ?? {};
  const messages = Array.isArray(body.messages)
    ? body.messages
    : body.mapping && followBranch(body.mapping, body.current_node);
  if (!messages) return undefined;
  return {
    messages,
    busy: (body.async_status ?? ASYNC_OVER) !== ASYNC_OVER || messages.at(-1)?.status === 'in_progress',
    work: body.conversation_origin === 'tpp' || body.conversation_origin === 'flora',
  };
}

function followBranch(mapping: Record<string, Node>, leaf = ''): Message[] {
  const branch = new Set<Node>();
  for (let node = mapping[leaf]; node && !branch.has(node); node = mapping[node.parent ?? ''])
    branch.add(node);
  return [...branch].flatMap((node) => node.message ?? []).reverse();
}

/** What names our message: its id, or for want of that, its text and the message that we sent before it. */
export type MessageKey = { messageId?: string; text: string; after?: string };
export type PastTurn = { question: Message; replies: Message[]; isLast: boolean };

const isQuestion = ({ author, metadata }: Message): boolean =>
  author?.role === 'user' && !metadata?.is_visually_hidden_from_conversation;

export function findTurn(
  { messages }: History,
  { messageId, text, after }: MessageKey,
): PastTurn | undefined {
  const earliest = messages.findIndex(({ id }) => id === after) + 1;
  const start = messages.findLastIndex((message, index) =>
    messageId
      ? message.id === messageId
      : index >= earliest && isQuestion(message) && getText(message).trim() === text.trim(),
  );
  const question = messages[start];
  if (!question) return undefined;
  const later = messages.slice(start + 1);
  const next = later.findIndex(isQuestion);
  const replies = (next < 0 ? later : later.slice(0, next)).filter((reply) => isSameTurn(question, reply));
  return { question, replies, isLast: next < 0 };
}

export function isSameTurn(question: Message, reply: Message): boolean {
  const [asked, answered] = [question, reply].map(({ metadata }) => metadata?.turn_exchange_id);
  return !asked || !answered || asked === answered;
}
