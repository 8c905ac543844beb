import { Failure } from '../../core/failure.ts';
import { isObject, parseObject } from '../../core/json.ts';
import { excerpt, formatDuration } from '../../core/text.ts';

/** The tab or the browser went away. The driver opens another and carries on. */
export class TabLost extends Error {}

export const signedOut = (): Failure =>
  new Failure('signed-out', 'ChatGPT is signed out.', { next: 'Run `dualbrain login`.' });

export const challenge = (): Failure =>
  new Failure(
    'challenge',
    'ChatGPT asks for a check that only you can complete. It may never pass in an automated browser, and dualbrain does not hide that its browser is one.',
    {
      next: 'Run `dualbrain login`, and complete the check in that window, which is not automated. If the check comes back, move the job to another back end with `dualbrain replay --via NAME`: `codex` uses the same plan with no browser, and `manual` lets you paste.',
    },
  );

export const notReady = (seen: string, step = 'Look at the open Chrome window'): Failure =>
  new Failure('page-not-ready', `${seen} Nothing was sent.`, {
    next: `${step}.`,
  });

export const selectorNotFound = (selector: string): Failure =>
  notReady(
    `Nothing on the page matches the selector "${selector}".`,
    `If ChatGPT has changed, run \`dualbrain doctor\`, and correct it with \`dualbrain config set selectors.${selector} CSS\``,
  );

export const usageLimit = (seen: string): Failure =>
  new Failure('usage-limit', seen, { next: 'Ask again when the limit has lifted, or use another back end.' });

export const tooLong = (seen: string): Failure =>
  new Failure('too-long', seen, {
    next: 'Ask in a new chat (`--new`, or session "new"), attach less, or use smaller messages: `dualbrain config set packetBytes 65536`.',
  });

export const replyFailed = (seen: string, link: string): Failure =>
  new Failure('reply-failed', seen, { next: `Look at ${link}, then ask again.` });

export function endedEmpty(error: string | undefined, link: string): Failure {
  const words = error ? ` The page says: "${excerpt(error, 200)}"` : '';
  return replyFailed(`ChatGPT’s turn ended without an answer.${words}`, link);
}

export const unreachable = (why: string, link: string): Failure =>
  new Failure('reply-unreachable', `Send was pressed, but ${why}.`, {
    next: `Read the answer at ${link}, or wait a few minutes.`,
  });

export const unsureSent = (link: string): Failure =>
  new Failure('unsure-sent', 'Send may have been pressed, but no trace of the message was found.', {
    next: `Look for it at ${link}. If it is not there, ask again.`,
  });

/** An error as ChatGPT reports it, in a stream or in place of one. */
export type SiteError = { status?: number; code?: string; message?: string; clearsIn?: number };

export function parseSiteError(body: string): SiteError {
  const detail = parseObject(body)?.detail;
  if (!isObject(detail)) return { message: typeof detail === 'string' ? detail : undefined };
  const { code, message, clears_in } = detail as { code?: string; message?: string; clears_in?: number };
  return { code, message, clearsIn: clears_in };
}

export function explainSiteError({ status, code = '', message, clearsIn }: SiteError, link: string): Failure {
  const said = excerpt([status && `HTTP ${status}`, code, message].filter(Boolean).join(', '), 300);
  if (status === 413 || /too_large|length_exceeds/.test(code)) {
    return tooLong(
      `ChatGPT refused the ${code.startsWith('conversation') ? 'chat' : 'message'} as too long (${said}).`,
    );
  }
  if (status === 429 || /cap_exceeded|rate_limit|usage_limit/.test(code)) {
    const lifts = clearsIn ? ` It lifts in ${formatDuration(clearsIn * 1000)}.` : '';
    return usageLimit(`The account has reached a ChatGPT limit (${said}).${lifts}`);
  }
  return replyFailed(`ChatGPT reported an error (${said}).`, link);
}
