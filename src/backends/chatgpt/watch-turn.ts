import type { Progress } from '../backend.ts';
import type { Delivery } from './delivery.ts';
import { failureOf, replyFailed, type SiteError } from './failures.ts';
import { notePost } from './note-post.ts';
import { readPageState, type PageState } from './page/state.ts';
import { failIfRefused } from './send.ts';
import type { Visit } from './visit.ts';
import { isSameTurn, turnIn, type PastTurn } from './wire/history.ts';
import { endingOf, finalOf, textOf, type Message } from './wire/messages.ts';
import type { Traffic } from './wire/traffic.ts';

/** The turn seems to have ended without an answer, or we no longer hear it. Only the history can say. */
export type Doubt = { doubt: 'ended' | 'lost'; error?: string };
export type Outcome = { answer: Message } | Doubt;
type Result = { answer: Message } | { siteError: SiteError };

const TICK_MS = 250;
/** How often the page is looked at, and progress stored. */
const LOOK_MS = 1_000;
/** The socket and the page can each be a little ahead of the stream. */
const SETTLE_MS = 1_500;
/** While the stream stays open, another final message may follow one that ends the turn. */
const LAST_WORD_MS = 3_000;
/** A live stream has pings or heartbeats. */
const STALL_MS = 60_000;

/** Our turn in the history that the page has loaded. */
export function pastTurn({ history }: Traffic, { receipt, turn }: Delivery): PastTurn | undefined {
  return typeof history === 'object' ? turnIn(history, { ...receipt, text: turn.message }) : undefined;
}

/** Listens until the turn ends. `patienceMs` is how long to wait while nothing is delivering it. */
export async function watchTurn(visit: Visit, delivery: Delivery, patienceMs: number): Promise<Outcome> {
  const { tab, traffic } = visit;
  let lookAt = Date.now() + LOOK_MS;
  let reported = '';
  for (;;) {
    // Armed first, so that what arrives during the steps below is not missed.
    const changed = traffic.change(TICK_MS);
    await notePost(visit, delivery);
    await failIfRefused(visit, delivery);
    const seen = Date.now() > lookAt ? await tab.call(readPageState) : undefined;

    const live = liveMessages(traffic, delivery);
    const end =
      resultIn(traffic, delivery, live) ??
      doubtIn(traffic, live, patienceMs) ??
      (seen && doubtOnPage(seen, traffic, delivery));
    if (end) {
      // A quick reply arrives whole during the steps above, and with it the chat's id.
      await notePost(visit, delivery);
      if ('siteError' in end) throw failureOf(end.siteError, delivery.link);
      return end;
    }

    if (seen) {
      lookAt = Date.now() + LOOK_MS;
      const progress = progressOf(traffic, live);
      if (JSON.stringify(progress) !== reported) await delivery.turn.report(progress);
      reported = JSON.stringify(progress);
    }
    await tab.op.race('ChatGPT’s answer', changed);
  }
}

/** The streamed messages of our turn. After a reload, a stream is ours only while ours is the last question. */
function liveMessages(traffic: Traffic, delivery: Delivery): Message[] | undefined {
  const { messages } = traffic.decoder;
  if (traffic.ownStream) return messages;
  const past = pastTurn(traffic, delivery);
  return past?.isLast ? messages.filter((reply) => isSameTurn(past.question, reply)) : undefined;
}

/** The message or error that ended our turn. Fails if the chat has gone on without either. */
function resultIn(traffic: Traffic, delivery: Delivery, live: Message[] | undefined): Result | undefined {
  const { decoder } = traffic;
  const past = pastTurn(traffic, delivery);
  const stored = finalOf(past?.replies ?? []);
  if (stored && endingOf(stored)) return { answer: stored };

  const final = finalOf(live ?? []);
  if (final && endingOf(final)) {
    const idle = traffic.quietMs > LAST_WORD_MS && live?.at(-1)?.status !== 'in_progress';
    return decoder.over || decoder.announcedEnd === final.id || !traffic.delivering || idle
      ? { answer: final }
      : undefined;
  }
  if (live && decoder.error) return { siteError: decoder.error };
  if (past && !past.isLast)
    throw replyFailed('The chat went on without an answer to the message.', delivery.link);
  return undefined;
}

function doubtIn(traffic: Traffic, live: Message[] | undefined, patienceMs: number): Doubt | undefined {
  const { over, announcedEnd } = traffic.decoder;
  // The end of the chat's previous turn may be announced after ours has begun.
  const announced =
    announcedEnd !== undefined && (!traffic.delivering || live?.some(({ id }) => id === announcedEnd));
  if ((over || announced) && traffic.quietMs > SETTLE_MS) return { doubt: 'ended' };
  const limitMs = traffic.delivering ? Math.max(STALL_MS, patienceMs) : patienceMs;
  return Date.now() - traffic.heardAt > limitMs ? { doubt: 'lost' } : undefined;
}

function doubtOnPage(seen: PageState, traffic: Traffic, { receipt }: Delivery): Doubt | undefined {
  const showsEarlierTurn = seen.lastQuestionId !== undefined && seen.lastQuestionId === receipt.after;
  if (showsEarlierTurn || traffic.quietMs < SETTLE_MS) return undefined;
  if (seen.error !== undefined) return { doubt: 'ended', error: seen.error };
  const isOver = seen.finished && !seen.answering && seen.lastQuestionId === receipt.messageId;
  return isOver || (seen.connectionLost && traffic.delivering) ? { doubt: 'lost' } : undefined;
}

function progressOf({ decoder }: Traffic, live: Message[] | undefined): Progress {
  const final = finalOf(live ?? []);
  const partial = final && textOf(final).slice(-1_000);
  if (decoder.underReview) return { phase: 'paused for ChatGPT’s safety review', partial };
  return { phase: partial ? 'ChatGPT is writing' : 'ChatGPT is thinking', partial };
}
