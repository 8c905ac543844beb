import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { Failure } from '../../core/failure.ts';
import { isObject, parseObject } from '../../core/json.ts';
import type { Operation } from '../../core/operation.ts';
import { formatDuration } from '../../core/text.ts';
import { readPieces } from './http.ts';
import type { EndpointServer } from './server.ts';

/** Servers agree on no code for a prompt that is too long, so their words have to be searched. */
const TOO_LONG = /context[ _](length|size|window)|too (long|large)|maximum.{0,20}tokens/i;

/** How long the server asks us to wait. Only a 429 or a 503 with this header says that it did not take the request. */
export function getRetryDelay({ statusCode, headers }: IncomingMessage): number | undefined {
  const header = headers['retry-after'];
  if (!header || (statusCode !== 429 && statusCode !== 503)) return undefined;
  const delayMs = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(delayMs) ? undefined : Math.max(delayMs, 0);
}

/** The failure for a response whose status is not 200. */
export async function explainRefusal(
  op: Operation,
  server: EndpointServer,
  response: IncomingMessage,
): Promise<Failure> {
  const { statusCode: status = 0, headers } = response;
  const body = await text(readPieces(op, server, response));
  if (status >= 300 && status < 400) {
    const [target = ''] = (headers.location ?? 'another address').split('?');
    return new Failure(
      'bad-config',
      `${server.name} redirects to ${server.quote(target)}, which is not followed.`,
      {
        next: `If that is where your code should go, run ${server.formatSetCommand('url', 'URL')}.`,
      },
    );
  }
  return explainServerError(server, status, parseObject(body)?.error ?? body, getRetryDelay(response));
}

/** `error` is what the server said, in a response's body or in the middle of a stream. */
export function explainServerError(
  server: EndpointServer,
  status: number,
  error: unknown,
  delayMs?: number,
): Failure {
  const whole = typeof error === 'string' ? error : JSON.stringify(error);
  const said = server.quote(isObject(error) && typeof error.message === 'string' ? error.message : whole);
  const message = `${server.name} gave no answer (HTTP ${status}). ${said}`.trim();
  if (status === 401) {
    return new Failure('signed-out', message, {
      next: server.settings.keyVariable
        ? `Check the key in ${server.settings.keyVariable}.`
        : `Put its key in a variable, and run ${server.formatSetCommand('keyVariable', 'NAME')}.`,
    });
  }
  if (status === 429 || status === 402 || delayMs !== undefined) {
    const when = delayMs === undefined ? 'when the limit has lifted' : `in ${formatDuration(delayMs)}`;
    return new Failure('usage-limit', message, { next: `Ask again ${when}, or use another back end.` });
  }
  if (status === 413 || TOO_LONG.test(whole)) return tooLong(server, message);
  if (status === 403 || status === 404) {
    return new Failure('bad-config', message, {
      next: `Check its address, model and key: \`dualbrain config get endpoints.${server.name}\`.`,
    });
  }
  return new Failure('reply-failed', message, { next: 'Ask again; `dualbrain doctor` checks the server.' });
}

export const tooLong = (server: EndpointServer, message: string): Failure =>
  new Failure('too-long', message, {
    next: `Give the server a larger context, or run ${server.formatSetCommand('contextTokens', 'TOKENS')} with its size, so that messages are made to fit.`,
  });
