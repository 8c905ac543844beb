import type { Reply } from '../backend.ts';
import type { Delivery } from './delivery.ts';
import { endedEmpty, unreachable, unsureSent } from './failures.ts';
import { answerHtml, type ShownAnswer } from './page/answer.ts';
import { readPageState } from './page/state.ts';
import type { Visit } from './visit.ts';

const DRAWING_MS = 3_000;

/** The answer to our message as the page shows it, if it shows it as finished. */
export async function shownAnswer(
  { tab }: Visit,
  { receipt: { messageId } }: Delivery,
): Promise<ShownAnswer | undefined> {
  const seen = await tab.call(readPageState);
  const whole = messageId && seen?.finished && !seen.answering && seen.error === undefined;
  return whole ? tab.call(answerHtml, messageId) : undefined;
}

/** The last resort, for when the history cannot be had. `why` says what became of it. */
export async function replyFromPage(
  visit: Visit,
  delivery: Delivery,
  why: string,
  earlier?: ShownAnswer,
): Promise<Reply> {
  const { html, model = null } = earlier ?? (await awaitShown(visit, delivery, why));
  const { markdownOf } = await import('./markdown.ts');
  const text = markdownOf(html);
  if (text === '') throw unreachable(why, delivery.link);
  await delivery.turn.report({
    warning: `The answer was read from the page because ${why}. Its Markdown is approximate, and long code may be cut.`,
  });
  return { text, model };
}

async function awaitShown(visit: Visit, delivery: Delivery, why: string): Promise<ShownAnswer> {
  const { receipt, link } = delivery;
  // Stop is also missing for a moment between thinking and answering, so one look without it is not the end.
  for (let idleLooks = 0; idleLooks < 2;) {
    const shown = await visit.tab.until(DRAWING_MS, () => shownAnswer(visit, delivery));
    if (shown) return shown;
    const seen = await visit.tab.call(readPageState);
    if (!seen?.lastQuestionId || seen.lastQuestionId !== receipt.messageId) break;
    if (seen.error !== undefined && receipt.accepted) throw endedEmpty(seen.error, link);
    idleLooks = seen.answering ? 0 : idleLooks + 1;
  }
  throw receipt.conversationId ? unreachable(why, link) : unsureSent(link);
}
