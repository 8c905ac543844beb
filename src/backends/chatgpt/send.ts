import { randomUUID } from 'node:crypto';
import type { BackendTurn } from '../backend.ts';
import { keepTab } from './browser/leases.ts';
import { clearOwnDraft, writeDraft } from './draft.ts';
import { challenge, explainSiteError, notReady, signedOut } from './failures.ts';
import { openChat } from './open-chat.ts';
import { locateSend, watchForPress } from './page/composer.ts';
import { readPageState } from './page/state.ts';
import type { Point } from './page/tools.ts';
import { applyChoice } from './picker.ts';
import type { Delivery } from './delivery.ts';
import { parseConversationId, isElsewhere } from './urls.ts';
import type { TabSession } from './tab-session.ts';
import { leaveWorkMode } from './work-mode.ts';

const POST_MS = 10_000;
/** How long the page gets to repeat a refused POST by itself, as after renewing its token. */
const RETRY_MS = 1_500;

/** Types the message and presses Send, once. */
export async function send(session: TabSession, delivery: Delivery): Promise<void> {
  const { tab, traffic, lease } = session;
  const { turn } = delivery;
  const chat = await openChat(session, turn);
  const conversationId = chat?.conversationId ?? parseConversationId(turn.settings.url);
  const pickerNow = await applyChoice(tab, turn);
  // If an earlier tab was lost after it had changed the picker, only what that tab saw is the user's own choice.
  const pickerBefore = (delivery.receipt.pickerBefore ??= pickerNow);
  try {
    const token = randomUUID();
    const after = (await tab.call(readPageState))?.lastQuestionId ?? chat?.messageId;
    lease.keptFor = { job: turn.folder, since: Date.now() };
    const [button] = await Promise.all([
      writeDraft(session, turn),
      delivery.prepare({ token, after, conversationId, url: chat?.url, pickerBefore }),
      keepTab(tab.id, lease.keptFor),
    ]);
    const aim = await checkBeforeClick(session, turn, conversationId, button);
    await tab.call(watchForPress, token);
    traffic.expectPost(conversationId);
    delivery.claim();
    await tab.click(aim);
  } catch (error) {
    if (!delivery.claimed) await clearOwnDraft(tab, turn).catch(() => {});
    throw error;
  }
  await confirm(session, delivery);
}

async function checkBeforeClick(
  session: TabSession,
  turn: BackendTurn,
  conversationId: string | undefined,
  button: Point,
): Promise<Point> {
  const aim =
    !conversationId && (await leaveWorkMode(session.tab)) ? await writeDraft(session, turn) : button;
  const url = (await session.tab.call(readPageState))?.url ?? '';
  if (isElsewhere(url, turn.settings.url, conversationId)) throw notReady('The tab went to another chat.');
  return aim;
}

/** Waits for the page's POST. If the click provably did nothing, the claim is released. */
async function confirm(session: TabSession, delivery: Delivery): Promise<void> {
  const { tab, traffic } = session;
  const { turn } = delivery;
  for (const deadline = Date.now() + POST_MS; !traffic.post && Date.now() < deadline;) {
    await tab.op.race('the page to send', traffic.change(500));
  }
  if (traffic.post) return;
  const seen = await tab.call(readPageState);
  const untouched = typeof (await tab.call(locateSend, turn.message, turn.pictures.length)) === 'object';
  if (
    !untouched ||
    !seen ||
    seen.answering ||
    (seen.lastQuestionId ?? delivery.receipt.after) !== delivery.receipt.after
  )
    return;
  await clearOwnDraft(tab, turn);
  await reloadToCancelSend(session, delivery);
  if (traffic.post) return;
  delivery.release();
  throw notReady('ChatGPT ignored the press of Send.');
}

/** Replaces the page, so that it cannot send late what we are about to call unsent. */
async function reloadToCancelSend({ tab, lease }: TabSession, delivery: Delivery): Promise<void> {
  lease.messageId = undefined;
  await tab.load(delivery.link);
}

/** Fails if the site has refused the POST. After a 401 or a challenge no model has seen it, so the claim is released. */
export async function failIfRefused(session: TabSession, delivery: Delivery): Promise<void> {
  const { tab, traffic } = session;
  const { post } = traffic;
  const refusal = post?.refusal;
  // After a gateway's error the message may still have arrived. The chat's history will show whether it did.
  if (!refusal || (refusal.status > 500 && delivery.receipt.conversationId)) return;
  if (refusal.status !== 401 && !refusal.challenged) throw explainSiteError(refusal, delivery.link);
  await tab.until(RETRY_MS, () => Promise.resolve(traffic.post !== post));
  if (traffic.post !== post) return;
  await clearOwnDraft(tab, delivery.turn);
  await reloadToCancelSend(session, delivery);
  if (traffic.post !== post) return;
  delivery.release();
  throw refusal.challenged ? challenge() : signedOut();
}
