import type { Progress } from '../backend.ts';
import type { Delivery } from './delivery.ts';
import { explainSiteError, replyFailed, type SiteError } from './failures.ts';
import { recordPost } from './record-post.ts';
import { readPageState, type PageState } from './page/state.ts';
import { failIfRefused } from './send.ts';
import type { TabSession } from './tab-session.ts';
import { isSameTurn, findTurn, type PastTurn } from './wire/history.ts';
import { getEnding, findFinal, getText, type Message } from './wire/messages.ts';
import type { Traffic } from './wire/traffic.ts';

/** The stream ended with no answer, or has stopped arriving. Only the chat's history can tell what happened. */
export type NoAnswer = { stream: 'ended' | 'lost'; error?: string };
export type WatchOutcome = { answer: Message } | NoAnswer;
type TurnEnd = { answer: Message } | { siteError: SiteError };

const TICK_MS = 250;
/** How often the page is looked at, and progress stored. */
const SAMPLE_MS = 1_000;
/** The socket and the page can each be a little ahead of the stream. */
const STREAM_LAG_MS = 1_500;
/** While the stream stays open, another final message may follow one that ends the turn. */
const NEXT_MESSAGE_MS = 3_000;
/** A live stream has pings or heartbeats. */
const STALL_MS = 60_000;

/** Our turn in the history that the page has loaded. */
export function findPastTurn({ history }: Traffic, { receipt, turn }: Delivery): PastTurn | undefined {
  return typeof history === 'object' ? findTurn(history, { ...receipt, text: turn.message }) : undefined;
}

/** Listens until the turn ends. `patienceMs` is how long to wait while nothing is delivering it. */
export async function watchTurn(
  session: TabSession,
  delivery: Delivery,
  idleLimitMs: number,
): Promise<WatchOutcome> {
  const { tab, traffic } = session;
  let sampleAt = Date.now() + SAMPLE_MS;
  let reported = '';
  for (;;) {
    // Armed first, so that what arrives during the steps below is not missed.
    const changed = traffic.change(TICK_MS);
    await recordPost(session, delivery);
    await failIfRefused(session, delivery);
    const seen = Date.now() > sampleAt ? await tab.call(readPageState) : undefined;

    const live = getLiveMessages(traffic, delivery);
    const end =
      findTurnEnd(traffic, delivery, live) ??
      checkStream(traffic, live, idleLimitMs) ??
      (seen && checkPage(seen, traffic, delivery));
    if (end) {
      // A quick reply arrives whole during the steps above, and with it the chat's id.
      await recordPost(session, delivery);
      if ('siteError' in end) throw explainSiteError(end.siteError, delivery.link);
      return end;
    }

    if (seen) {
      sampleAt = Date.now() + SAMPLE_MS;
      const progress = describeProgress(traffic, live);
      if (JSON.stringify(progress) !== reported) await delivery.turn.report(progress);
      reported = JSON.stringify(progress);
    }
    await tab.op.race('ChatGPT’s answer', changed);
  }
}

/** The streamed messages of our turn. After a reload, a stream is ours only while ours is the last question. */
function getLiveMessages(traffic: Traffic, delivery: Delivery): Message[] | undefined {
  const { messages } = traffic.decoder;
  if (traffic.ownStream) return messages;
  const past = findPastTurn(traffic, delivery);
  return past?.isLast ? messages.filter((reply) => isSameTurn(past.question, reply)) : undefined;
}

/** The message or error that ended our turn. Fails if the chat has gone on without either. */
function findTurnEnd(traffic: Traffic, delivery: Delivery, live: Message[] | undefined): TurnEnd | undefined {
  const { decoder } = traffic;
  const past = findPastTurn(traffic, delivery);
  const stored = findFinal(past?.replies ?? []);
  if (stored && getEnding(stored)) return { answer: stored };

  const final = findFinal(live ?? []);
  if (final && getEnding(final)) {
    const idle = traffic.quietMs > NEXT_MESSAGE_MS && live?.at(-1)?.status !== 'in_progress';
    return decoder.over || decoder.announcedEnd === final.id || !traffic.delivering || idle
      ? { answer: final }
      : undefined;
  }
  if (live && decoder.error) return { siteError: decoder.error };
  if (past && !past.isLast)
    throw replyFailed('The chat went on without an answer to the message.', delivery.link);
  return undefined;
}

function checkStream(
  traffic: Traffic,
  live: Message[] | undefined,
  idleLimitMs: number,
): NoAnswer | undefined {
  const { over, announcedEnd } = traffic.decoder;
  // The end of the chat's previous turn may be announced after ours has begun.
  const announced =
    announcedEnd !== undefined && (!traffic.delivering || live?.some(({ id }) => id === announcedEnd));
  if ((over || announced) && traffic.quietMs > STREAM_LAG_MS) return { stream: 'ended' };
  const limitMs = traffic.delivering ? Math.max(STALL_MS, idleLimitMs) : idleLimitMs;
  return Date.now() - traffic.heardAt > limitMs ? { stream: 'lost' } : undefined;
}

function checkPage(seen: PageState, traffic: Traffic, { receipt }: Delivery): NoAnswer | undefined {
  const showsEarlierTurn = seen.lastQuestionId !== undefined && seen.lastQuestionId === receipt.after;
  if (showsEarlierTurn || traffic.quietMs < STREAM_LAG_MS) return undefined;
  if (seen.error !== undefined) return { stream: 'ended', error: seen.error };
  const isOver = seen.finished && !seen.answering && seen.lastQuestionId === receipt.messageId;
  return isOver || (seen.connectionLost && traffic.delivering) ? { stream: 'lost' } : undefined;
}

function describeProgress({ decoder }: Traffic, live: Message[] | undefined): Progress {
  const final = findFinal(live ?? []);
  const partial = final && getText(final).slice(-1_000);
  if (decoder.underReview) return { phase: 'paused for ChatGPT’s safety review', partial };
  return { phase: partial ? 'ChatGPT is writing' : 'ChatGPT is thinking', partial };
}
