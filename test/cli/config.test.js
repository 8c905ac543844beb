import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { sharedFixture } from '../hooks/fixture.js';
import { writeFiles } from '../support/user.js';

const { user, project, answer } = await sharedFixture();
const save = (text) => writeFiles(user.state, { 'config.json': text });
const saved = () => readFileSync(join(user.state, 'config.json'), 'utf8');
const config = (...args) => user.cli(['config', ...args]);

test('config sets, gets and unsets, and keeps the comments', async () => {
  const before = '{\n  // Quiet, please\n  "notify": false // for now\n}\n';
  save(before);
  assert.equal((await config('set', 'backends', 'manual,codex')).stdout, 'backends = ["manual","codex"]\n');
  await config('set', 'codex.minutes', '5');
  assert.deepEqual((await config('get', 'backends', '--json')).json, ['manual', 'codex']);
  assert.match((await config()).stdout, /^via is not set$[^]*^codex\.minutes = 5$/m);
  await config('unset', 'backends');
  assert.equal((await config('unset', 'codex.minutes')).stdout, 'codex.minutes = 30\n');
  assert.equal(saved(), before);
});

test('config checks first, and changes nothing if it refuses', async () => {
  save('{}');
  const cases = [
    [['set', 'gate', 'on'], /gate cannot be "on".*"tests"/],
    [['set', 'backend', 'codex'], /Did you mean backends\?/],
    [['set', 'requireTests', 'no'], /requireTests, with --here/],
    [['set', 'gate'], /config set KEY VALUE/],
  ];
  for (const [args, told] of cases) {
    const { code, stderr } = await config(...args);
    assert.match(stderr, told);
    assert.deepEqual([code, saved()], [2, '{}']);
  }
});

test('--here names the repository, from any of its worktrees', async () => {
  const { repository } = project();
  const cwd = join(user.home, 'code/work.tree');
  repository.git('worktree', 'add', '-q', cwd);
  await user.cli(['config', 'set', 'requiredCommands', 'npm run lint', 'make a,b', '--here'], { cwd });
  const requiredCommands = ['npm run lint', 'make a,b'];
  assert.deepEqual(JSON.parse(saved()).workspaces, { [repository.path]: { requiredCommands } });
  assert.deepEqual(
    (await repository.cli(['config', '--here', '--json'])).json.requiredCommands,
    requiredCommands,
  );
});

test('a slip in the file leaves the gate on, and is told by the hook once, by commands and by doctor', async () => {
  const { repository, agent } = project();
  save('{"gate": "tests", "backends": ["manual"], "tabz": 1, /* soon */ }');
  assert.match(await agent.userSays('Add a tide'), /no setting tabz.*`dualbrain config unset tabz`/);
  assert.equal(await agent.preInvocation(), '');
  agent.writeFile('tide.js', 'export const tide = 1;\n');
  assert.equal((await agent.stop()).decision, 'continue');

  const status = await repository.cli(['status']);
  assert.deepEqual([status.code, status.stderr.match(/warning: There is no setting tabz/g).length], [0, 1]);
  const { checks } = (await repository.cli(['doctor', '--json'])).json;
  assert.match(checks.find(({ name, state }) => name === 'Settings' && state === 'failed').detail, /tabz/);
  assert.equal((await config('unset', 'tabz')).stderr, '');

  save('{"gate": "tests" "memory": true}');
  assert.match(await agent.preInvocation(), /comma expected at line 1.*the gate is off/);
});

test('a misspelt back end setting sends nothing, and a misspelt rule prevents the approval', async () => {
  const { repository } = project({ backends: undefined, backend: ['manual'] });
  const refused = await repository.cli(['Why?', '--json']);
  assert.deepEqual([refused.code, refused.json.error.code], [2, 'bad-config']);

  const configure = (rules) =>
    user.configure({ backends: ['manual'], notify: false, workspaces: { [repository.path]: rules } });
  configure({ requiredComands: ['make docs'] });
  repository.write({ 'README.md': '# Tides\n' });
  const { jobId } = (await repository.cli(['--review', '--json', '--timeout', '0'])).json;
  await answer(repository, jobId, 'It reads well.\n[APPROVED]');
  const { verdict, reasons } = (await repository.cli(['fetch', jobId, '--json'])).json;
  assert.equal(verdict, 'inconclusive');
  assert.match(reasons.join(), /requiredComands/);
  configure({});
  assert.equal((await repository.cli(['fetch', jobId, '--json'])).json.verdict, 'approved');
});
