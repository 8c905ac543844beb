import type { Reply } from '../backend.ts';
import type { Delivery } from './delivery.ts';
import { endedEmpty, unreachable, unsureSent } from './failures.ts';
import { readAnswerHtml, type ShownAnswer } from './page/answer.ts';
import { readPageState } from './page/state.ts';
import type { TabSession } from './tab-session.ts';

const DRAWING_MS = 3_000;

/** The answer to our message as the page shows it, if it shows it as finished. */
export async function findShownAnswer(
  { tab }: TabSession,
  { receipt: { messageId } }: Delivery,
): Promise<ShownAnswer | undefined> {
  const seen = await tab.call(readPageState);
  const whole = messageId && seen?.finished && !seen.answering && seen.error === undefined;
  return whole ? tab.call(readAnswerHtml, messageId) : undefined;
}

/** The last resort, for when the history cannot be had. `why` says what became of it. */
export async function readReplyFromPage(
  session: TabSession,
  delivery: Delivery,
  why: string,
  earlier?: ShownAnswer,
): Promise<Reply> {
  const { html, model = null } = earlier ?? (await awaitShown(session, delivery, why));
  const { toMarkdown } = await import('./markdown.ts');
  const text = toMarkdown(html);
  if (text === '') throw unreachable(why, delivery.link);
  await delivery.turn.report({
    warning: `The answer was read from the page because ${why}. Its Markdown is approximate, and long code may be cut.`,
  });
  return { text, model };
}

async function awaitShown(session: TabSession, delivery: Delivery, why: string): Promise<ShownAnswer> {
  const { receipt, link } = delivery;
  // Stop is also missing for a moment between thinking and answering, so one sample without it is not the end.
  for (let idleSamples = 0; idleSamples < 2;) {
    const shown = await session.tab.until(DRAWING_MS, () => findShownAnswer(session, delivery));
    if (shown) return shown;
    const seen = await session.tab.call(readPageState);
    if (!seen?.lastQuestionId || seen.lastQuestionId !== receipt.messageId) break;
    if (seen.error !== undefined && receipt.accepted) throw endedEmpty(seen.error, link);
    idleSamples = seen.answering ? 0 : idleSamples + 1;
  }
  throw receipt.conversationId ? unreachable(why, link) : unsureSent(link);
}
