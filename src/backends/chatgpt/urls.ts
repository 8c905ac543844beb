const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** Provisional ids, such as `WEB:…` and `local-chatgpt:…`, name nothing once the page is gone. */
export const isDurableId = (id: unknown): id is string => typeof id === 'string' && UUID.test(id);

export function parseConversationId(url: string): string | undefined {
  const id = /\/c\/([^/?#]+)/.exec(url)?.[1];
  return isDurableId(id) ? id : undefined;
}

/** The Project or custom GPT of a page, without the slug, which changes with its name. */
export const parseProjectId = (url: string): string | undefined => /\/g\/(g-(?:p-)?[^-/?#]+)/.exec(url)?.[1];

export function conversationUrl(startUrl: string, id: string): string {
  const { origin, pathname } = new URL(startUrl);
  return `${origin}${/^\/g\/[^/]+/.exec(pathname)?.[0] ?? ''}/c/${id}`;
}

export const isSignInPage = (url: string): boolean =>
  /^https:\/\/auth\.openai\.com\/|^https?:\/\/[^/]+\/auth\//.test(url);

/** Whether a tab that we left on this chat, or on a new one, has been taken to another chat or site. */
export function isElsewhere(url: string, startUrl: string, conversationId: string | undefined): boolean {
  if (!url.startsWith('http') || isSignInPage(url)) return false;
  if (new URL(url).origin !== new URL(startUrl).origin) return true;
  return (parseConversationId(url) ?? conversationId) !== conversationId;
}
