import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from '../../support/wait.js';
import { DIMENSION, startModel } from './model.js';

const version = readFileSync(new URL('version', import.meta.url), 'utf8').trim();
const program = join(process.env.TEST_TOOLS, `openviking-${version}`, 'bin/openviking-server');

async function findFreePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** The real server on a free loopback port, with a scratch home and a mock model. */
export async function startOpenViking(t, { rootKey } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'openviking-'));
  const port = await findFreePort();
  const model = { provider: 'openai', model: 'mock', api_key: 'x', api_base: await startModel(t) };
  const config = {
    server: { host: '127.0.0.1', port, root_api_key: rootKey },
    // A killed server leaves its locks behind, for 30 s by default.
    storage: { workspace: join(home, 'data'), agfs: { pathlock: { lock_expire_secs: 10 } } },
    memory: { extraction_output_format: 'json' },
    embedding: { dense: { ...model, dimension: DIMENSION } },
    vlm: model,
  };
  writeFileSync(join(home, 'ov.conf'), JSON.stringify(config));
  const logPath = join(home, 'server.log');
  let child;

  const server = {
    version,
    url: `http://127.0.0.1:${port}`,
    dataFolder: config.storage.workspace,

    async start() {
      const log = openSync(logPath, 'a');
      // Without the last variable, one of its libraries downloads a price list at start.
      const env = { PATH: process.env.PATH, HOME: home, LITELLM_LOCAL_MODEL_COST_MAP: 'True' };
      child = spawn(program, ['--config', 'ov.conf'], { cwd: home, env, stdio: ['ignore', log, log] });
      const isReady = () => {
        if (child.exitCode !== null) throw new Error(readFileSync(logPath, 'utf8'));
        return fetch(`${server.url}/ready`).then(
          ({ ok }) => ok,
          () => false,
        );
      };
      await until('OpenViking to start', isReady, 300_000);
    },

    async kill() {
      if (child.kill('SIGKILL')) await once(child, 'exit');
    },

    /** The `result` of a call under /api/v1, or undefined for a 404. */
    async call(method, path, body, headers = {}) {
      const response = await fetch(`${server.url}/api/v1${path}`, {
        method,
        headers: { 'content-type': 'application/json', connection: 'close', ...headers },
        body: body && JSON.stringify(body),
      });
      const { result, error } = await response.json();
      if (!response.ok && response.status !== 404) throw new Error(JSON.stringify(error));
      return result ?? undefined;
    },

    /** Every message of a session in order: those that commits have archived, then the live ones. */
    async readSession(id, headers) {
      const get = (path) => server.call('GET', path, undefined, headers);
      const session = await get(`/sessions/${id}`);
      if (!session) return [];
      const archives = (await get(`/fs/ls?simple=true&uri=${session.uri}/history`)) ?? [];
      const files = await Promise.all(
        [...archives.sort(), session.uri].map((folder) => get(`/content/read?uri=${folder}/messages.jsonl`)),
      );
      const lines = files.flatMap((file) => file?.split('\n').filter(Boolean) ?? []);
      // A commit writes its archive before it shortens the live file, so a kill in between leaves one message in both.
      // The server gives each added message a new id, so one that was sent twice still shows twice.
      const byId = new Map(lines.map((line) => JSON.parse(line)).map((message) => [message.id, message]));
      return [...byId.values()].map(({ parts }) => parts[0].text);
    },
  };
  t.after(async () => {
    await server.kill();
    rmSync(home, { recursive: true, force: true });
  });
  await server.start();
  return server;
}
