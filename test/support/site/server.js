// A stand-in for chatgpt.com. `behaviours.js` lists what it can be told to do.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { apiOf } from './api.js';
import { behaviours } from './behaviours.js';
import { serveSocket } from './socket.js';

const STYLE = `.ProseMirror{white-space:pre-wrap;max-height:200px;overflow:auto}
  [data-app-action-timeline-scroll]{max-height:150px;overflow:auto}[role=dialog]{position:fixed;inset:0;background:#fff}`;

const script = buildSync({
  entryPoints: [fileURLToPath(new URL('app/main.js', import.meta.url))],
  bundle: true,
  minify: true,
  write: false,
}).outputFiles[0].text;
const pem = execFileSync(
  'openssl',
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=chatgpt.com -keyout - -out -'.split(
    ' ',
  ),
  { stdio: 'pipe' },
);

/**
 * `site.reply(message)` scripts each answer, at once or as a promise: a string, or a list of strings,
 * gates, and objects that are added to the answer's metadata.
 */
export async function startSite(t, { reply = () => 'Hello.', signedOut = false } = {}) {
  let active = [];
  const site = {
    reply,
    signedOut,
    /** What was posted, as `{ id, text, conversationId }`, and those of them that Stop ended. */
    messages: [],
    stops: [],
    /** The same with the whole request, the reply and their times. */
    turns: [],
    /** The files that the page has uploaded, as `{ name, type, data }`. */
    uploads: [],
    /** The paths of full page loads. */
    loads: [],
    historyReads: 0,
    /** Whatever was pressed that never should be. */
    missteps: [],
    does: (name) => active.includes(name),
    /** Replaces the behaviours. Those of the page apply from its next load. */
    behave(...names) {
      for (const name of names) assert.ok(name in behaviours, `There is no behaviour "${name}"`);
      active = names;
    },
  };

  const server = createServer({ key: pem, cert: pem }, async (request, response) => {
    const url = new URL(request.url, `https://${request.headers.host}`);
    if (url.pathname === '/app.js') return response.end(script);
    if (request.headers['sec-fetch-dest'] === 'document') return servePage(site, active, url, response);
    const body = request.method === 'POST' ? await json(request).catch(() => null) : {};
    return body ? api(url.pathname, body, response) : response.destroy();
  });
  const socket = serveSocket(server, site.turns);
  const api = apiOf(site, (turn) => socket.announce(turn));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    socket.close();
    server.close().closeAllConnections();
  });
  return Object.assign(site, { port: server.address().port });
}

function servePage(site, active, url, response) {
  const page = (html, status = 200, headers = {}) =>
    response
      .writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers })
      .end(`<!doctype html>${html}`);
  if (url.host === 'auth.openai.com') {
    const back = '<script>setTimeout(() => location.replace("https://chatgpt.com/?back"), 200)</script>';
    return page(site.does('sign-in-detour') ? back : '<input type="email">');
  }
  site.loads.push(url.pathname);
  if (site.does('sign-in-page') || (site.does('sign-in-detour') && url.search !== '?back')) {
    return page('<script>location.replace("https://auth.openai.com/log-in")</script>');
  }
  if (site.does('challenge')) {
    return page('<form id="challenge-form"></form>', 403, { 'cf-mitigated': 'challenge' });
  }
  if (site.signedOut)
    return page(
      '<form><textarea id="mobile-composer-prompt" name="prompt"></textarea><button>↑</button></form>',
    );

  const bootstrap = { authStatus: 'logged_in', accessToken: 'access-token-never-logged', active };
  return page(
    `<style>${STYLE}</style><body><script type="application/json" id="client-bootstrap">${JSON.stringify(bootstrap)}</script><script src="/app.js"></script>`,
  );
}
