import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { roundingTide, tidepool } from '../../support/tidepool.js';
import { newUser, run, writeFiles } from '../../support/user.js';
import { giveHost, install } from './agents.js';

await test('two hosts on one machine', async (suite) => {
  const user = await newUser(suite, { install: false });
  const start = { claude: await giveHost.claude(suite, user), codex: await giveHost.codex(suite, user) };
  const listPlugins = async (host) =>
    (await run(host, ['plugin', 'list', '--json'], { env: user.env })).stdout;
  const folderOf = (host) => join(user.home, '.local/share/dualbrain', host, 'dualbrain');
  user.configure({ backends: ['manual'], notify: false });

  await suite.test('a plain install names them, and each install can be repeated', async () => {
    const { stdout } = await install(user);
    assert.match(stdout, /^Claude Code is here too.*--host claude`\.\nCodex is here too.*--host codex`/m);
    for (const host of ['claude', 'codex']) {
      await install(user, '--host', host);
      writeFiles(folderOf(host), { 'lib/left-over.mjs': '' });
      assert.equal((await user.cli(['install', '--host', host])).code, 0);
      await install(user, '--host', host);
      assert.ok(!existsSync(join(folderOf(host), 'lib/left-over.mjs')));
      assert.match(await listPlugins(host), /dualbrain@dualbrain/);
    }
  });

  await suite.test(
    'doctor says that Codex’s hooks wait for the user, and nothing has trusted them',
    async () => {
      assert.equal((await user.cli(['uninstall', '--host', 'antigravity'])).code, 0);
      const { code, stdout } = await user.cli(['doctor']);
      assert.equal(code, 0, stdout);
      assert.match(stdout, /Claude Code: Plugin.*enabled/);
      assert.match(stdout, /Codex: Plugin.*hooks wait for your approval/);
      assert.doesNotMatch(readFileSync(join(user.home, '.codex/config.toml'), 'utf8'), /hooks\.state/);
    },
  );

  await suite.test('they share a repository’s checks and notes', async () => {
    const repository = user.repository(tidepool);
    const first = await start.claude(repository, 'Round the minutes of the harbour timetable.');
    await first.write('src/tide.js', roundingTide);
    await first.run('npm test');
    await first.stop('The timetable rounds to the nearest minute.');
    await repository.cli(['flush']);
    const second = await start.codex(repository, 'Where were we?');
    assert.match(await second.call('chatgpt_status'), /^check: .*(npm test.*passed|passed.*npm test)/m);
    assert.match(await second.call('recall', { query: 'harbour timetable' }), /nearest minute/);
    await second.stop('All is well.');
  });

  await suite.test(
    'uninstall takes it from one host or from all, and the command goes with the last',
    async () => {
      assert.equal((await user.cli(['uninstall', '--host', 'codex'])).code, 0);
      assert.doesNotMatch(await listPlugins('codex'), /dualbrain/);
      assert.match(await listPlugins('claude'), /dualbrain/);
      assert.equal((await user.cli(['uninstall'])).code, 0);
      assert.doesNotMatch(await listPlugins('claude'), /dualbrain/);
      assert.ok(!existsSync(folderOf('claude')) && !existsSync(join(user.home, '.local/bin/dualbrain')));
    },
  );
});
