import type { BackendTurn } from '../backend.ts';
import { pickEffort } from './picker.ts';
import { notReady, replyFailed } from './failures.ts';
import { loadPage, tooManyRequests } from './load-page.ts';
import { readPageState, type PageState } from './page/state.ts';
import { getChatHandle, type ChatHandle } from './delivery.ts';
import { parseConversationId, parseProjectId } from './urls.ts';
import type { TabSession } from './tab-session.ts';
import { awaitModeSwitch, leaveWorkMode } from './work-mode.ts';

/** The page goes on drawing a reply for a moment after its stream has ended. */
const DRAWING_MS = 3_000;
const EARLIER_TURN_MS = 60_000;

/** Brings the tab to where the message belongs, ready for typing. Gives the chat, unless it is a new one. */
export async function openChat(session: TabSession, turn: BackendTurn): Promise<ChatHandle | undefined> {
  const chat = getChatHandle(turn);
  if (chat && (await isStillOn(session, chat))) return chat;
  await turn.report({ phase: 'opening ChatGPT' });
  const continued = chat && (await reopen(session, turn, chat)) ? chat : undefined;
  if (!continued) await startChat(session, turn);
  if (turn.settings.effort) await pickEffort(session.tab, turn, turn.settings.effort);
  return continued;
}

/** Loads count against a rate limit, so a tab that sent the chat's last message is used as it is. */
async function isStillOn({ tab, lease }: TabSession, chat: ChatHandle): Promise<boolean> {
  if (lease.conversationId !== chat.conversationId || lease.messageId !== chat.messageId) return false;
  const idle = await tab.until(DRAWING_MS, async () => {
    const seen = await tab.call(readPageState);
    return seen && !seen.answering && seen;
  });
  if (!idle?.editor || idle.error !== undefined) return false;
  return parseConversationId(idle.url) === chat.conversationId || idle.lastQuestionId === chat.messageId;
}

async function reopen(session: TabSession, turn: BackendTurn, chat: ChatHandle): Promise<boolean> {
  const { tab, traffic } = session;
  const isRefused = (): boolean => typeof traffic.history === 'number' && traffic.history >= 400;
  await loadPage(session, chat.url, (seen) => isRefused() || seen.editor);
  // A message that is sent before the history has arrived would not follow on from it.
  await tab.until(10_000, async () => traffic.history ?? (await tab.call(readPageState))?.lastQuestionId);
  const { history } = traffic;
  if (history === 429) throw tooManyRequests();
  if (history === 404 || (typeof history === 'object' && history.work)) {
    const why = history === 404 ? 'no longer exists' : 'has moved to Work mode';
    if (turn.index > 0) throw replyFailed(`The chat ${why}, so the consult cannot go on.`, chat.url);
    await turn.report({ warning: `The earlier chat ${why}, so this message starts a new one.` });
    return false;
  }
  if (isRefused()) throw notReady(`ChatGPT could not load the chat at ${chat.url}.`);
  await awaitEarlierTurn(session);
  return true;
}

/** An earlier job may have failed with its turn still running. */
async function awaitEarlierTurn({ tab, traffic }: TabSession): Promise<void> {
  // Stop is drawn after the history arrives, and is missing for a moment between thinking and answering.
  const isOver = (seen: PageState): boolean => {
    const { history, decoder } = traffic;
    const busy = typeof history === 'object' && history.busy;
    return !busy || decoder.over || decoder.announcedEnd !== undefined || seen.error !== undefined;
  };
  await tab.until(EARLIER_TURN_MS, async () => {
    const seen = await tab.call(readPageState);
    return seen && !seen.answering && isOver(seen);
  });
  // A turn that broke can stay busy in the history for good, so in the end the page decides.
  if ((await tab.call(readPageState))?.answering === false) return;
  throw notReady('ChatGPT is still answering an earlier message in this chat.', 'Wait for it or stop it');
}

async function startChat(session: TabSession, { settings }: BackendTurn): Promise<void> {
  const { url } = await loadPage(session, settings.url);
  if (parseProjectId(url) !== parseProjectId(settings.url)) {
    throw notReady(`ChatGPT did not stay on ${settings.url}.`, 'Check that this account has that Project');
  }
  await awaitModeSwitch(session.tab, settings);
  await leaveWorkMode(session.tab);
}
