import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { fakeToken } from '../support/tidepool.js';
import { newUser, writeFiles } from '../support/user.js';
import { newWorld } from '../support/world.js';

const statesOf = ({ json }) => Object.fromEntries(json.checks.map(({ name, state }) => [name, state]));

test('a working set-up passes, and only --live sends anything', async (t) => {
  const { user, site, host } = await newWorld(t, { reply: () => 'OK' });
  const repository = user.repository();
  await host.conversation([repository.path]).userSays('Hello.');

  const quiet = await repository.cli(['--doctor', '--json']);
  assert.equal(quiet.code, 0, quiet.stdout);
  const states = statesOf(quiet);
  for (const name of ['Node', 'git', 'Install', 'MCP server', 'PreInvocation hook', 'Chrome'])
    assert.equal(states[name], 'ok', name);
  assert.equal(states['Stop hook'], 'note');
  assert.deepEqual(site.messages, []);

  assert.equal(statesOf(await repository.cli(['doctor', '--live', '--json']))['Live call to chatgpt'], 'ok');
  assert.equal(site.messages.length, 1);
});

test('each fault comes with its remedy, in output that is safe to paste', async (t) => {
  const user = await newUser(t);
  rmSync(join(user.plugin, 'hooks.json'));
  writeFiles(user.home, { '.gemini/config/config.json': '{"plugins":{"dualbrain":{"enabled":false}}}' });
  const result = await user.cli(['doctor', '--json']);
  assert.equal(result.code, 1);
  const failed = result.json.checks.filter(({ state }) => state === 'failed');
  assert.deepEqual(
    failed.map(({ name }) => name),
    ['Install', 'Plugin', 'Chrome'],
  );
  assert.ok(failed.every(({ remedy }) => remedy));

  const { stdout } = await user.cli(['doctor'], { env: { CHATGPT_BRAIN_PORT: fakeToken } });
  assert.match(stdout, /failed +Settings: The setting port cannot be .*\n.*CHATGPT_BRAIN_PORT=\[REDACTED/);
  assert.ok(!stdout.includes(user.home));
});

test('settings that are well formed but cannot work are faults', async (t) => {
  const user = await newUser(t);
  const faultsWith = async (settings) => {
    user.configure({ backends: ['manual'], ...settings });
    const { checks } = (await user.cli(['doctor', '--json'])).json;
    return checks.flatMap(({ state, detail }) => (state === 'failed' ? detail : [])).join('\n');
  };
  assert.equal(await faultsWith({ workspaces: { [user.repository().path]: {} } }), '');
  assert.equal(await faultsWith({ backends: [] }), 'No back end is enabled.');
  assert.match(
    await faultsWith({ via: 'codex', workspace: '~/app', workspaces: { [join(user.home, 'ap')]: {} } }),
    /"codex" is not enabled.*\n.*not the absolute path.*\n.*~\/ap, which is no folder/,
  );
});
