import { readFileSync } from 'node:fs';
import { byteLength, plural } from '../../core/text.ts';
import type { BackendTurn, Exchange } from '../backend.ts';
import { getContextBytes } from './context.ts';
import type { EndpointServer } from './server.ts';

/** `text` is all that the model is to read, for checking the server's count of it. */
export type CompletionRequest = { body: string; text: string; model: string };

/** A server keeps no chat, so each request holds the earlier messages too. */
export async function buildRequest(server: EndpointServer, turn: BackendTurn): Promise<CompletionRequest> {
  const history = await fitHistory(server, turn);
  const { model = server.settings.model, effort = server.settings.effort } = turn.choice;
  const messages = [
    ...history.flatMap((exchange) => [
      toUserMessage(exchange),
      { role: 'assistant', content: exchange.reply },
    ]),
    toUserMessage(turn),
  ];
  const body = {
    model,
    messages,
    reasoning_effort: effort,
    stream: true,
    stream_options: { include_usage: true },
  };
  const text = [...history.flatMap(({ message, reply }) => [message, reply]), turn.message].join('\n');
  return { body: JSON.stringify(body), text, model };
}

function toUserMessage({ message, pictures }: Pick<Exchange, 'message' | 'pictures'>): object {
  if (pictures.length === 0) return { role: 'user', content: message };
  const images = pictures.map(({ file, mediaType }) => ({
    type: 'image_url',
    image_url: { url: `data:${mediaType};base64,${readFileSync(file, 'base64')}` },
  }));
  return { role: 'user', content: [{ type: 'text', text: message }, ...images] };
}

/** Leaves out the oldest exchanges of earlier consults until the chat fits. This consult's own always stay. */
async function fitHistory(server: EndpointServer, turn: BackendTurn): Promise<Exchange[]> {
  const history = turn.history();
  const room = (getContextBytes(server.settings.contextTokens) ?? Infinity) - byteLength(turn.message);
  const sizes = history.map(({ message, reply }) => byteLength(message) + byteLength(reply));
  let size = sizes.reduce((sum, bytes) => sum + bytes, 0);
  let dropped = 0;
  while (size > room && dropped < history.length - turn.index) size -= sizes[dropped++] ?? 0;
  if (dropped > 0) {
    await turn.report({
      warning: `The chat has outgrown the context of ${server.name}, so the model was not shown its first ${plural(dropped, 'message')}.`,
    });
  }
  return history.slice(dropped);
}
