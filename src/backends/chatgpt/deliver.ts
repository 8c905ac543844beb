import { setTimeout as delay } from 'node:timers/promises';
import { errorCodes } from '../../core/error-codes.ts';
import { asFailure, Failure } from '../../core/failure.ts';
import type { Reply } from '../backend.ts';
import { chatOf, type Delivery } from './delivery.ts';
import { TabLost, unsureSent } from './failures.ts';
import { notePost } from './note-post.ts';
import { callOffPress } from './page/composer.ts';
import { readReply } from './read-reply.ts';
import { send } from './send.ts';
import { inTab, type Visit } from './visit.ts';

const MOST_TABS = 6;
/** Time for a closing tab or browser to be gone. */
const SETTLE_MS = 300;

/** Sees a message through from wherever it stands, in as many tabs as it takes. */
export async function deliver(delivery: Delivery): Promise<Reply> {
  const { op, settings, folder } = delivery.turn;
  for (let attempt = 1; ; attempt++) {
    const conversationId = delivery.receipt.conversationId ?? chatOf(delivery.turn)?.conversationId;
    try {
      return await inTab(op, settings, { job: folder, conversationId }, (visit) =>
        deliverIn(visit, delivery),
      );
    } catch (error) {
      if (!(error instanceof TabLost)) throw error;
      if (attempt === MOST_TABS) {
        throw new Failure('chrome-unavailable', `${error.message}, and ${MOST_TABS} tabs were lost in all.`, {
          next: 'Leave dualbrain’s Chrome window open.',
        });
      }
      await op.race('Chrome', delay(SETTLE_MS * attempt));
    }
  }
}

async function deliverIn(visit: Visit, delivery: Delivery): Promise<Reply> {
  const { lease } = visit;
  try {
    if (delivery.claimed) await resume(visit, delivery);
    if (!delivery.claimed) await send(visit, delivery);
    const reply = await readReply(visit, delivery);
    const { conversationId, messageId } = delivery.receipt;
    Object.assign(lease, { keptFor: undefined, conversationId, messageId });
    return reply;
  } catch (error) {
    // The ids may have arrived in the same instant as the tab was lost, or the job cancelled.
    await notePost(visit, delivery);
    const { code } = asFailure(error);
    const { accepted, temporary, conversationId } = delivery.receipt;
    // The tab is kept for Stop, or while it is the only way to the answer, as when the ids could not be stored.
    const needed =
      code === 'cancelled' ||
      code === 'disk-full' ||
      (errorCodes[code].retryable && (!accepted || temporary));
    if (!delivery.claimed || !needed) lease.keptFor = undefined;
    if (delivery.claimed) Object.assign(lease, { conversationId, messageId: undefined });
    throw error;
  }
}

/** Takes up a claim that was made in an earlier attempt, and gives it back if Send was never pressed. */
async function resume({ tab, traffic }: Visit, delivery: Delivery): Promise<void> {
  const { token, messageId, conversationId } = delivery.receipt;
  if (!token) throw unsureSent(delivery.link);
  if (messageId) return;
  if (await tab.call(callOffPress, token)) delivery.release();
  else traffic.watch(conversationId);
}
