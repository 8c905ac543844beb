import { challenge, notReady, signedOut, selectorNotFound, usageLimit } from './failures.ts';
import { readPageState, type PageState } from './page/state.ts';
import { parseConversationId, isSignInPage } from './urls.ts';
import type { TabSession } from './tab-session.ts';

const LOAD_MS = 40_000;
/** How long each state may last. A redirect through sign-in, or a challenge, can pass by itself. */
const STATE_LIMIT_MS = { signIn: 2_000, challenge: 4_000, unknown: 10_000, loading: LOAD_MS };

/** Loads a page, and waits until `isReady`. A page that needs the user, or that we do not know, fails. */
export async function loadPage(
  session: TabSession,
  url: string,
  isReady = (seen: PageState): boolean => seen.editor,
): Promise<PageState> {
  const { tab, traffic, lease } = session;
  traffic.watch(parseConversationId(url));
  Object.assign(lease, { conversationId: parseConversationId(url) ?? null, messageId: undefined });
  const networkError = await tab.load(url);
  // A redirect aborts the load, and an error status still brings a page to look at.
  if (networkError && !/ERR_ABORTED|ERR_HTTP_RESPONSE_CODE/.test(networkError)) {
    throw notReady(`${new URL(url).host} did not load (${networkError}).`, 'Check the network');
  }

  let [state, since] = ['loading', Date.now()];
  const ready = await tab.until(LOAD_MS, async () => {
    const seen = await tab.call(readPageState);
    if (!seen) return undefined;
    if (seen.signedOut) throw signedOut();
    const now = classifyPage(seen, traffic.challenged);
    if (now !== 'signIn' && isReady(seen)) return seen;
    if (seen.rateLimited) throw tooManyRequests();
    if (now !== state) [state, since] = [now, Date.now()];
    if (Date.now() - since < STATE_LIMIT_MS[now]) return undefined;
    throw now === 'signIn' ? signedOut() : now === 'challenge' ? challenge() : selectorNotFound('editor');
  });
  if (ready) return ready;
  throw notReady(`ChatGPT did not finish loading in ${LOAD_MS / 1000} s.`);
}

export const tooManyRequests = (): Error =>
  usageLimit('ChatGPT has locked the chat history after too many requests.');

function classifyPage(seen: PageState, challenged: boolean): keyof typeof STATE_LIMIT_MS {
  if (isSignInPage(seen.url)) return 'signIn';
  if (seen.challenge || challenged) return 'challenge';
  return seen.loaded && !seen.pendingEditor ? 'unknown' : 'loading';
}
