import { outbound, type Outbound } from '../egress/outbound.ts';
import type { BackendTurn, Picture } from './backend.ts';

/** The chat so far and the new message as one prompt, for a program that is run without saving its session. */
export function flattenChat(turn: BackendTurn): { prompt: Outbound; pictures: Picture[] } {
  const history = turn.history();
  const pictures = [...history, turn].flatMap((exchange) => exchange.pictures);
  if (history.length === 0) return { prompt: turn.message, pictures };
  const earlier = history
    .map(({ message, reply }) => `<user>\n${message}\n</user>\n<assistant>\n${reply}\n</assistant>\n`)
    .join('');
  const prompt = `Our conversation so far:\n\n${earlier}\nContinue it by answering this message:\n\n${turn.message}`;
  return { prompt: outbound(prompt), pictures };
}
