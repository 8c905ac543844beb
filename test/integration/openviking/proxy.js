import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/**
 * Stands between dualbrain and the real server, so that a test can strike at an exact point of a request.
 * `intercept(request, forward)` returns the reply to pass on, or nothing to cut the connection.
 */
export async function startProxy(t, target) {
  const proxy = { intercept: (_request, forward) => forward() };
  const server = createServer(async (request, response) => {
    try {
      const { method, url, headers } = request;
      const body = method === 'POST' ? await buffer(request) : undefined;
      const forward = async () => {
        const reply = await fetch(target + url, {
          method,
          body,
          headers: { ...headers, connection: 'close' },
        });
        return { status: reply.status, text: await reply.text() };
      };
      const { status, text } = await proxy.intercept({ method, url, body: String(body) }, forward);
      response.writeHead(status, { 'content-type': 'application/json' }).end(text);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}` });
}
