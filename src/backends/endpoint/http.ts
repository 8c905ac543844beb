// `fetch` gives up after five silent minutes, which a local model can spend on a long prompt, and it does not say
// whether a failed request ever left. Node's own client has neither problem, and follows no redirect.
import { request as requestHttp, type IncomingMessage } from 'node:http';
import { request as requestHttps } from 'node:https';
import { Failure, messageOf } from '../../core/failure.ts';
import type { Operation } from '../../core/operation.ts';
import { formatSize, KIB } from '../../core/text.ts';
import type { EndpointServer } from './server.ts';

const MOST_BYTES = 64 * KIB * KIB;

/** POSTs `body`, or without one GETs. It fails as `server-unreachable` only if no connection was ever made. */
export function callServer(
  op: Operation,
  server: EndpointServer,
  url: URL,
  body?: string,
): Promise<IncomingMessage> {
  const isSecure = url.protocol === 'https:';
  const response = new Promise<IncomingMessage>((resolve, reject) => {
    let connected = false;
    const request = (isSecure ? requestHttps : requestHttp)(url, {
      method: body === undefined ? 'GET' : 'POST',
      // A kept connection can close just as it is used again, which would look like a request that may have arrived.
      headers: { ...server.headers, 'content-type': 'application/json', connection: 'close' },
      signal: op.signal,
    });
    request.on('socket', (socket) => {
      connected = !socket.connecting;
      socket.once(isSecure ? 'secureConnect' : 'connect', () => (connected = true));
    });
    request.on('error', (error) => reject(connected ? brokeOff(server, error) : unreachable(server, error)));
    request.on('response', resolve).end(body);
  });
  return op.race(`${server.name} to answer`, response);
}

/** The body of a response, in pieces as they arrive. */
export async function* readPieces(
  op: Operation,
  server: EndpointServer,
  response: IncomingMessage,
): AsyncGenerator<string> {
  let length = 0;
  try {
    for await (const piece of response.setEncoding('utf8') as AsyncIterable<string>) {
      length += piece.length;
      if (length > MOST_BYTES) throw new Error(`it sent more than ${formatSize(MOST_BYTES)}`);
      yield piece;
    }
  } catch (error) {
    op.signal.throwIfAborted();
    throw brokeOff(server, error);
  }
}

const describeError = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? messageOf(error);

const unreachable = (server: EndpointServer, cause: unknown): Failure =>
  new Failure(
    'server-unreachable',
    `${server.name} cannot be reached at ${server.origin} (${describeError(cause)}).`,
    {
      next: `Start the server, or correct its address with ${server.formatSetCommand('url', 'URL')}.`,
      cause,
    },
  );

const brokeOff = (server: EndpointServer, cause: unknown): Failure =>
  new Failure(
    'reply-failed',
    `The connection to ${server.name} broke before a whole answer (${describeError(cause)}).`,
    {
      next: 'Ask again if the answer is still wanted: a request that may have been answered is not repeated.',
      cause,
    },
  );
