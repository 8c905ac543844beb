import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { newUser } from '../support/user.js';

const NOBODY = 65_534;

test('with a read-only state folder, each command that writes fails with the cause', async (t) => {
  const user = await newUser(t);
  const repository = user.repository();
  user.configure({ backends: ['manual'], notify: false });
  const { jobId } = (await repository.cli(['Why?', '--json', '--timeout', '0'])).json;
  await repository.cli(['cancel', jobId]);

  // Permissions do not bind root.
  const account = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (account.uid) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, user.scratch]);
  execFileSync('chmod', ['-R', 'a-w', user.state]);
  try {
    for (const args of [['Why not?'], ['config', 'set', 'gate', 'tests'], ['allow', '.']]) {
      const { code, stderr } = await repository.cli(args, account);
      assert.match(stderr, /\(file-system\): dualbrain cannot write to its state folder[^]*MCP tools/);
      assert.equal(code, 3);
    }
    const { checks } = (await repository.cli(['doctor', '--json'], account)).json;
    assert.equal(checks.find(({ name }) => name === 'State folder').state, 'failed');
  } finally {
    execFileSync('chmod', ['-R', 'u+w', user.state]);
  }
});
