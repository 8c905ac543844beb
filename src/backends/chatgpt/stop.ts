import { asFailure } from '../../core/failure.ts';
import { loadPage } from './load-page.ts';
import { wasPressed } from './page/composer.ts';
import { readPageState, type PageState } from './page/state.ts';
import { findClickPoint } from './page/tools.ts';
import type { Delivery } from './delivery.ts';
import { restorePicker } from './picker.ts';
import { isDurableId, isElsewhere } from './urls.ts';
import { withTab, type TabSession } from './tab-session.ts';

const STOP_MS = 3_000;

/** Presses Stop, but only on our own turn. If that fails it only warns, because the job is cancelled either way. */
export async function stopTurn(delivery: Delivery): Promise<void> {
  const { turn, receipt } = delivery;
  try {
    await withTab(
      turn.op,
      turn.settings,
      { job: turn.folder, conversationId: receipt.conversationId },
      async (session) => {
        session.lease.keptFor = undefined;
        await pressStop(session, delivery);
        await restorePicker(session.tab, turn, receipt.pickerBefore);
      },
    );
  } catch (error) {
    await turn.report({
      warning: `ChatGPT may still be answering at ${delivery.link}. ${asFailure(error).message}`,
    });
  }
}

async function pressStop(session: TabSession, { receipt, turn }: Delivery): Promise<void> {
  const { tab } = session;
  const { token = '', url, messageId, conversationId, after } = receipt;
  const pressedHere = await tab.call(wasPressed, token);
  const isOurs = ({ lastQuestionId: last, url: address }: PageState): boolean =>
    messageId && isDurableId(last)
      ? last === messageId
      : pressedHere === true &&
        (last === undefined || last !== after) &&
        (!conversationId || !isElsewhere(address, turn.settings.url, conversationId));

  const first = await tab.call(readPageState);
  if (!(first && isOurs(first))) {
    if (!url || pressedHere === false) return;
    await loadPage(session, url);
  }
  const button = await tab.until(STOP_MS, async () => {
    const seen = await tab.call(readPageState);
    return seen && isOurs(seen) && tab.call(findClickPoint, 'stop');
  });
  if (!button) return;
  await tab.click(button);
  await tab.until(STOP_MS, async () => (await tab.call(readPageState))?.answering === false);
}
