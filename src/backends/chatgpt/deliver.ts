import { setTimeout as delay } from 'node:timers/promises';
import { errorCodes } from '../../core/error-codes.ts';
import { asFailure, Failure } from '../../core/failure.ts';
import type { Reply } from '../backend.ts';
import { getChatHandle, type Delivery } from './delivery.ts';
import { TabLost, unsureSent } from './failures.ts';
import { recordPost } from './record-post.ts';
import { cancelPendingPress } from './page/composer.ts';
import { restorePicker } from './picker.ts';
import { readReply } from './read-reply.ts';
import { send } from './send.ts';
import { withTab, type TabSession } from './tab-session.ts';

const MOST_TABS = 6;
/** Time for a closing tab or browser to be gone. */
const CLOSING_MS = 300;

/** Sends the message unless it is already claimed, and reads the reply. If the tab is lost, it continues in another. */
export async function deliver(delivery: Delivery): Promise<Reply> {
  const { op, settings, folder } = delivery.turn;
  for (let attempt = 1; ; attempt++) {
    const conversationId = delivery.receipt.conversationId ?? getChatHandle(delivery.turn)?.conversationId;
    try {
      return await withTab(op, settings, { job: folder, conversationId }, (session) =>
        deliverInTab(session, delivery),
      );
    } catch (error) {
      if (!(error instanceof TabLost)) throw error;
      if (attempt === MOST_TABS) {
        throw new Failure('chrome-unavailable', `${error.message}, and ${MOST_TABS} tabs were lost in all.`, {
          next: 'Leave dualbrain’s Chrome window open.',
        });
      }
      await op.race('Chrome', delay(CLOSING_MS * attempt));
    }
  }
}

async function deliverInTab(session: TabSession, delivery: Delivery): Promise<Reply> {
  const { tab, lease } = session;
  try {
    if (delivery.claimed) await resume(session, delivery);
    if (!delivery.claimed) await send(session, delivery);
    const reply = await readReply(session, delivery);
    const { conversationId, messageId } = delivery.receipt;
    Object.assign(lease, { keptFor: undefined, conversationId, messageId });
    await restorePicker(tab, delivery.turn, delivery.receipt.pickerBefore);
    return reply;
  } catch (error) {
    // The ids may have arrived in the same instant as the tab was lost, or the job cancelled.
    await recordPost(session, delivery);
    const { code } = asFailure(error);
    const { accepted, temporary, conversationId } = delivery.receipt;
    // The tab is kept for Stop, or while it is the only way to the answer, as when the ids could not be stored.
    const needed =
      code === 'cancelled' ||
      code === 'disk-full' ||
      (errorCodes[code].retryable && (!accepted || temporary));
    if (!delivery.claimed || !needed) lease.keptFor = undefined;
    if (delivery.claimed) Object.assign(lease, { conversationId, messageId: undefined });
    // The next tab does this if ours was lost, and `stopTurn` does if the turn was cancelled.
    const isLeftToOthers = error instanceof TabLost || (code === 'cancelled' && delivery.claimed);
    if (!isLeftToOthers) await restorePicker(tab, delivery.turn, delivery.receipt.pickerBefore);
    throw error;
  }
}

/** Handles a claim from an earlier attempt. It is released if the page shows that Send was never pressed. */
async function resume({ tab, traffic }: TabSession, delivery: Delivery): Promise<void> {
  const { token, messageId, conversationId } = delivery.receipt;
  if (!token) throw unsureSent(delivery.link);
  if (messageId) return;
  if (await tab.call(cancelPendingPress, token)) delivery.release();
  else traffic.watch(conversationId);
}
