// The three readings of a reply, in order of trust: the page's stream, the history it loads, what it shows.
import { setTimeout as delay } from 'node:timers/promises';
import { hasCode } from '../../core/failure.ts';
import type { Reply } from '../backend.ts';
import type { Delivery } from './delivery.ts';
import { endedEmpty, replyFailed, TabLost, unreachable, unsureSent } from './failures.ts';
import { loadPage } from './load-page.ts';
import { wasPressed } from './page/composer.ts';
import { readPageState } from './page/state.ts';
import { replyFromPage, shownAnswer } from './read-page.ts';
import { conversationIn, conversationUrl, isDurableId, isElsewhere } from './urls.ts';
import type { Visit } from './visit.ts';
import { pastTurn, watchTurn, type Doubt, type Outcome } from './watch-turn.ts';
import { endingOf, markdownIn, type Message } from './wire/messages.ts';

/** How long the page gets to resume a dropped stream by itself. */
const RESUME_MS = 3_000;
const TRACE_MS = 10_000;
const HISTORY_MS = 10_000;
/** How many loads may find neither our answer nor a turn that is under way. */
const BARREN_LOADS = 3;

/** Frequent loads get the account's history locked, so each waits twice as long as the last. */
const backOff = (firstMs: number, loads: number): number => Math.min(firstMs * 2 ** loads, 300_000);

export async function readReply(visit: Visit, delivery: Delivery): Promise<Reply> {
  const { tab, traffic } = visit;
  let outcome: Outcome = traffic.post ? await watchTurn(visit, delivery, RESUME_MS) : { doubt: 'lost' };
  for (let loads = 0, barren = 0; 'doubt' in outcome; loads++) {
    const reason: Doubt = outcome;
    if (loads > 0) await tab.op.race('the next load', delay(backOff(500, loads), undefined, { ref: false }));
    const conversationId = await locate(visit, delivery);
    if (!conversationId || delivery.receipt.temporary)
      return replyFromPage(visit, delivery, 'the chat has no history to read');
    // A load that fails takes the page's text with it, so that is read first.
    const shown = await shownAnswer(visit, delivery);
    const problem = await reload(visit, delivery, conversationId, shown !== undefined);
    if (problem) return replyFromPage(visit, delivery, problem, shown);

    const past = pastTurn(traffic, delivery);
    if (past) await delivery.learn({ conversationId, messageId: past.question.id, accepted: true });
    const busy = past && typeof traffic.history === 'object' && traffic.history.busy;
    outcome = await watchTurn(visit, delivery, busy ? backOff(15_000, loads) : RESUME_MS);
    if ('answer' in outcome) break;

    const underWay = past && outcome.doubt === 'lost' && (busy || (await tab.call(readPageState))?.answering);
    if (underWay) continue;
    if (past && !busy && reason.doubt === 'ended') throw endedEmpty(reason.error, delivery.link);
    if (++barren < BARREN_LOADS) continue;
    if (!delivery.receipt.accepted) throw unsureSent(delivery.link);
    throw unreachable(
      past ? 'the chat shows no answer' : 'the chat does not show the message',
      delivery.link,
    );
  }
  return replyOf(outcome.answer, visit, delivery);
}

/** The chat that should hold our message. Only its history can confirm one that is taken from the address. */
async function locate({ tab }: Visit, { receipt }: Delivery): Promise<string | undefined> {
  const { token = '', after, accepted, conversationId } = receipt;
  if (accepted || !(await tab.call(wasPressed, token))) return conversationId;
  // The page may still be sending, and a load would cut that short.
  for (;;) {
    const found = await tab.until(TRACE_MS, async () => {
      const { lastQuestionId: last, url = '' } = (await tab.call(readPageState)) ?? {};
      return conversationId ? last !== after && isDurableId(last) && conversationId : conversationIn(url);
    });
    if (found || conversationId || !(await tab.call(readPageState))?.answering)
      return found ?? conversationId;
  }
}

/** Loads the chat for the sake of its history. Gives the reason if none comes. */
async function reload(
  visit: Visit,
  delivery: Delivery,
  conversationId: string,
  hasFallback: boolean,
): Promise<string | undefined> {
  const { tab, traffic, lease } = visit;
  const { settings } = delivery.turn;
  if (
    lease.keptFor &&
    isElsewhere((await tab.call(readPageState))?.url ?? '', settings.url, conversationId)
  ) {
    lease.keptFor = undefined;
    throw new TabLost('The user took the tab elsewhere');
  }
  await delivery.turn.report({ phase: 'reopening the chat' });
  try {
    const link = delivery.receipt.url ?? conversationUrl(settings.url, conversationId);
    await loadPage(visit, link, (seen) => traffic.history !== undefined || seen.editor);
  } catch (error) {
    const needsUser = hasCode(error, 'signed-out', 'challenge');
    if (hasCode(error, 'page-not-ready', 'usage-limit') || (needsUser && hasFallback))
      return 'the chat does not load';
    throw error;
  }
  const history = await tab.until(HISTORY_MS, () => Promise.resolve(traffic.history));
  if (typeof history === 'object') return undefined;
  return history === 429
    ? 'ChatGPT has locked the history after too many requests'
    : 'the chat’s history cannot be read';
}

async function replyOf(
  answer: Message,
  { traffic }: Visit,
  { turn, receipt, link }: Delivery,
): Promise<Reply> {
  const ending = endingOf(answer);
  const text = markdownIn(answer);
  if (ending === 'stopped') throw replyFailed('The reply was stopped before it was finished.', link);
  if (text.trim() === '') throw replyFailed('ChatGPT’s answer holds no text.', link);
  if (ending === 'cut-off')
    await turn.report({ warning: 'The answer was cut off at ChatGPT’s length limit.' });

  const model =
    answer.metadata?.resolved_model_slug ?? traffic.decoder.model ?? answer.metadata?.model_slug ?? null;
  const { default_model_slug: fallback, intended_default_model_slug: intended } = traffic.allowance ?? {};
  // At a limit, the page itself asks for the lesser model.
  const wanted = intended && model === fallback ? intended : receipt.model;
  if (model && wanted && wanted !== 'auto' && wanted !== model) {
    await turn.report({
      warning: `ChatGPT answered with ${model} instead of ${wanted}, which may be a downgrade.`,
    });
  }
  return { text, model };
}
