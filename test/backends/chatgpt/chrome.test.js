import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import test from 'node:test';
import CDP from 'chrome-remote-interface';
import { closeChrome, RELAUNCH_MS } from '../../../src/backends/chatgpt/browser/chrome.ts';
import { profileFolder } from '../../../src/backends/chatgpt/browser/installation.ts';
import { Operation } from '../../../src/core/operation.ts';
import { browserPid, inTab, openTab } from '../../support/chrome.js';
import { writeFiles } from '../../support/user.js';
import { until } from '../../support/wait.js';
import { assertAnswered, assertEnded, sharedWorld } from './world.js';

const { user, site, scenario, ask, fetch, cancel } = await sharedWorld();
process.env.DUALBRAIN_HOME = user.state;

const browsers = () =>
  user.processes().filter(({ command }) => /--user-data-dir/.test(command) && !/--type=/.test(command));
const quit = (settings = {}) => closeChrome(new Operation(60_000), settings);

async function doctor(env) {
  const { checks } = (await user.cli(['doctor', '--json'], { env })).json;
  return Object.fromEntries(checks.map((check) => [check.name, check]));
}

async function listen() {
  const server = createServer((_request, response) => response.end('Not Chrome'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, port: server.address().port };
}

async function freePort() {
  const { server, port } = await listen();
  await once(server.close(), 'close');
  return port;
}

/** A browser that notes its flags. With no debugging port, it is a user who signs in, or not, and quits. */
function loginChrome() {
  const path = join(user.scratch, 'login-chrome');
  // As from an administrator's terminal on Windows, the first process exits, and another then takes the profile.
  const script = `#!/bin/sh
case "$*" in *remote-debugging*) exec '${user.env.CHATGPT_BRAIN_CHROME_PATH}' "$@";; esac
echo "$@" > "$0.flags"
sh -c 'ln -sf host-$$ "$1/SingletonLock"; until rm "$0.quit"; do sleep 0.1; done; rm "$1/SingletonLock"' "$0" "\${1#*=}" &
`;
  writeFileSync(path, script, { mode: 0o755 });
  return path;
}

scenario('doctor fails on a missing Chrome, and only notes one that is not running', [], async () => {
  assert.equal(
    (await doctor({ CHATGPT_BRAIN_CHROME_PATH: join(user.scratch, 'none') })).Chrome.state,
    'failed',
  );
  const checks = await doctor();
  assert.deepEqual([checks.Chrome.state, checks['ChatGPT sign-in'].state], ['ok', 'note']);
  assert.deepEqual(browsers(), []);
});

scenario('a job with no Chrome is held, as is one whose Chrome exits', [], async () => {
  const broken = join(user.scratch, 'broken-chrome');
  writeFileSync(broken, '#!/bin/sh\nexit 21\n', { mode: 0o755 });
  for (const [path, words] of [
    [join(user.scratch, 'none'), /no browser at/],
    [broken, /code 21.*profile/],
  ]) {
    const job = await ask(['--new'], { env: { CHATGPT_BRAIN_CHROME_PATH: path } });
    assertEnded(job, 'held', 'chrome-unavailable', words);
    await cancel(job);
  }
});

scenario('jobs that start together launch one Chrome, which outlives them', [], async () => {
  for (const job of await Promise.all([ask(), ask()])) assertAnswered(job);
  const [{ command }, ...others] = browsers();
  assert.deepEqual(others, []);
  assert.ok(command.includes(`--user-data-dir=${user.state}/chrome/profile`));
  assert.doesNotMatch(command, /remote-allow-origins|remote-debugging-address|AutomationControlled/);
});

scenario('the user’s own tab is never used', [], async () => {
  const theirs = await openTab(user, 'https://chatgpt.com/');
  await until('their tab', () =>
    inTab(user, theirs, `document.querySelector('form') && (window.untouched = true)`),
  );
  assertAnswered(await ask());
  assert.equal(await inTab(user, theirs, `window.untouched && location.href`), 'https://chatgpt.com/');
});

scenario('a job outlives the crash of its tab', [], async () => {
  for (const { pid, command } of user.processes())
    if (command.includes('--type=renderer')) process.kill(pid, 'SIGKILL');
  assertAnswered(await ask());
});

scenario('doctor reports the sign-in and the selectors, and sends nothing', [], async () => {
  const posted = site.messages.length;
  const healthy = await doctor();
  assert.equal(healthy['ChatGPT sign-in'].state, 'ok');
  assert.match(healthy['ChatGPT page'].detail, /^selectors that match: editor, send/);
  user.configure({ selectors: { send: '#gone' } });
  assert.match((await doctor())['ChatGPT page'].detail, /^nothing matches send/);
  site.signedOut = true;
  assert.match((await doctor())['ChatGPT sign-in'].remedy, /dualbrain login/);
  assert.equal(site.messages.length, posted);
});

scenario('login opens the profile with no debugging flags, then checks the sign-in', [], async () => {
  const env = { CHATGPT_BRAIN_CHROME_PATH: loginChrome() };
  const earlier = browserPid(user);
  site.signedOut = true;
  const quitWindow = () => writeFileSync(`${env.CHATGPT_BRAIN_CHROME_PATH}.quit`, '');
  quitWindow();
  const refused = await user.cli(['login'], { env });
  assert.equal(refused.code, 3);
  assert.match(refused.stderr, /still signed out/);
  assert.notEqual(browserPid(user), earlier);
  assert.match(
    readFileSync(`${env.CHATGPT_BRAIN_CHROME_PATH}.flags`, 'utf8'),
    /^--user-data-dir=.*chrome\/profile .* https:\/\/chatgpt\.com\/$/m,
  );

  const login = user.cli(['login'], { env });
  await once(login.child.stderr, 'data');
  // The user takes longer to sign in than a relaunch may take. Until they quit, nothing else may start Chrome.
  await delay(RELAUNCH_MS + 500);
  assert.deepEqual(browsers(), []);
  site.signedOut = false;
  quitWindow();
  assert.match((await login).stdout, /^Signed in/);
  await quit();
  assert.deepEqual(browsers(), []);
});

scenario(
  'a Chrome on the set port is attached to and never quit; with none there, one is launched',
  [],
  async () => {
    const port = await freePort();
    const env = { CHATGPT_BRAIN_PORT: String(port) };
    assertAnswered(await ask(['--new'], { env }));
    await quit({ port });
    assert.deepEqual(browsers(), []);

    const flags = [
      '--no-sandbox',
      `--user-data-dir=${user.scratch}/theirs`,
      `--remote-debugging-port=${port}`,
      'about:blank',
    ];
    spawn(user.env.CHATGPT_BRAIN_CHROME_PATH, flags, { env: user.env, stdio: 'ignore' }).unref();
    const pages = async () =>
      (await CDP.List({ host: '127.0.0.1', port }).catch(() => [])).filter(({ type }) => type === 'page');
    const theirs = await until('their Chrome', async () => (await pages())[0]);
    assertAnswered(await fetch(await ask(['--new'], { env })));
    await quit({ port });
    assert.equal(browsers().length, 1);
    assert.equal((await pages()).find(({ id }) => id === theirs.id).url, 'about:blank');
  },
);

scenario('a port that is not Chrome’s is named', [], async (t) => {
  const { server, port } = await listen();
  t.after(() => server.close());
  assertEnded(
    await ask(['--new'], { env: { CHATGPT_BRAIN_PORT: String(port) } }),
    'held',
    'chrome-unavailable',
    /not Chrome/,
  );
});

test('a snap or a flatpak gets a profile inside its sandbox', () => {
  const profiles = {
    'snap/bin/chromium': 'snap/chromium/common/dualbrain',
    'flatpak/exports/bin/com.google.Chrome': '.var/app/com.google.Chrome/dualbrain',
  };
  for (const [program, profile] of Object.entries(profiles)) {
    writeFiles(user.scratch, { [program]: '' });
    assert.equal(profileFolder({ chromePath: join(user.scratch, program) }), join(homedir(), profile));
  }
});
