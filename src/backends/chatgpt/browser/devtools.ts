import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import CDP from 'chrome-remote-interface';

export type Client = CDP.Client;

/** Chrome's HTTP endpoint, which is only ever reached on loopback. */
export const endpoint = (port: number): CDP.BaseOptions => ({ host: '127.0.0.1', port, useHostName: true });

/** Commands go through `send`, so the megabyte that describes the protocol is never loaded. */
export function connect(port: number, path: string): Promise<Client> {
  return CDP({
    ...endpoint(port),
    target: path,
    protocol: { version: { major: '1', minor: '3' }, domains: [] },
  });
}

/** The path of the browser's own socket, which is different each time that it starts. */
export async function fetchBrowserPath(port: number): Promise<string> {
  // The library's own request throws out of reach if what answers is not Chrome.
  const request = get(`http://127.0.0.1:${port}/json/version`, {
    agent: false,
    signal: AbortSignal.timeout(10_000),
  });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const { webSocketDebuggerUrl } = (await json(response)) as CDP.VersionResult;
  return new URL(webSocketDebuggerUrl).pathname;
}
