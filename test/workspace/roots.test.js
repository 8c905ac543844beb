import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { Antigravity } from '../support/antigravity.js';
import { run, writeFiles } from '../support/user.js';
import { assertRefused, bodyOf, newFixture, PRIVATE } from './fixture.js';

const { user, agentIn, repository } = await newFixture();
const mine = repository({ 'a.txt': 'mine\n', 'sub/b.txt': 'below\n' });
const other = repository({ 'a.txt': PRIVATE });
const attach = ['--dry-run', 'Why?', '--attach', 'a.txt'];

test('a conversation reads its own folders, chosen by real path, and no others', async () => {
  symlinkSync(other.path, join(mine.path, 'door'));
  symlinkSync(mine.path, join(user.home, 'alias'));
  const agent = await agentIn(join(user.home, 'alias'));
  assert.equal(bodyOf((await agent.read('b.txt', { workspace: 'sub' })).text), 'below\n');
  assert.equal((await agent.read(join(user.home, 'alias/a.txt'))).fields.path, 'a.txt');
  for (const workspace of [other.path, 'door', '..', '/', user.home]) {
    assertRefused(await agent.read('a.txt', { workspace }), /not in an authorised/, 'unauthorised-workspace');
  }
  const both = await agentIn(mine.path, other.path);
  assert.equal(bodyOf((await both.read('a.txt', { workspace: other.path })).text), PRIVATE);
});

test('home, system, temp and state folders are never roots, nor is the plugin’s own', async () => {
  for (const folders of [[], ['/', '/etc', '/tmp', user.home, user.scratch, user.state, 'C:/code', '.']]) {
    const agent = await agentIn(...folders);
    assertRefused(await agent.read('plugin.json'), /none is authorised/, 'no-workspace');
  }
  const { code, stderr } = await user.cli(['allow', user.home]);
  assert.equal(code, 2);
  assert.match(stderr, /never a workspace/);
});

test('a question needs no workspace, and an attachment does', async () => {
  assert.equal((await user.cli(['--dry-run', 'Why?'])).code, 0);
  writeFiles(user.home, { 'a.txt': PRIVATE });
  const { code, stdout } = await user.cli(attach);
  assert.deepEqual({ code, stdout }, { code: 2, stdout: '' });
});

test('the command that a refusal prints makes the same request work, until it is withdrawn', async () => {
  const request = [...attach, '--workspace', other.path];
  const refused = await mine.cli(request);
  assert.equal(refused.code, 2);
  const [, command] = /`(dualbrain allow .*)`/.exec(refused.stderr);
  const env = { ...user.env, PATH: `${join(user.home, '.local/bin')}:${user.env.PATH}` };
  assert.equal((await run('sh', ['-c', command], { env })).code, 0);

  assert.ok((await mine.cli(request)).stdout.includes(PRIVATE));
  assert.match((await mine.cli(attach)).stdout, /\nmine\n/);
  const homeless = await agentIn();
  assert.equal(bodyOf((await homeless.read('a.txt')).text), PRIVATE);
  const confined = await (await agentIn(mine.path)).read('a.txt', { workspace: other.path });
  assertRefused(confined, /confined to/, 'unauthorised-workspace');

  await user.cli(['allow', '--remove', other.path]);
  assertRefused(await homeless.read('a.txt'), /none is authorised/, 'no-workspace');
});

test('CHATGPT_BRAIN_WORKSPACE is a ceiling on the host’s folders', async (t) => {
  const env = { ...user.env, CHATGPT_BRAIN_WORKSPACE: join(mine.path, 'sub') };
  const host = new Antigravity(t, { ...user, env });
  const read = async (folder, path) => {
    const agent = host.conversation([folder]);
    await agent.userSays('Look.');
    return agent.call('read_review_file', { path });
  };
  assertRefused(await read(other.path, 'a.txt'), /CHATGPT_BRAIN_WORKSPACE/, 'no-workspace');
  assertRefused(await read(mine.path, '../a.txt'), /outside the workspace/);
  assert.equal(bodyOf((await read(mine.path, 'b.txt')).text), 'below\n');
});

test('a ceiling that cannot be used authorises nothing', async () => {
  for (const ceiling of [join(user.home, 'mistyped'), '/', '.']) {
    const env = { CHATGPT_BRAIN_WORKSPACE: ceiling };
    const { code, stderr } = await mine.cli([...attach, '--workspace', '.'], { env });
    assert.equal(code, 2);
    assert.match(stderr, /CHATGPT_BRAIN_WORKSPACE .* which is (too wide|not the absolute path)/);
  }
});

test('under a ceiling of many repositories, the CLI takes the one it runs in', async () => {
  const env = { CHATGPT_BRAIN_WORKSPACE: join(user.home, 'code') };
  mine.write({ 'a.txt': 'edited\n' });
  assert.match((await mine.cli(['--dry-run', '--git-diff', 'Why?'], { env })).stdout, /\+ ?edited/);
});

test('a folder that is no repository serves attachments and globs, and says that it has no diff', async () => {
  const cwd = join(user.home, 'notes');
  mkdirSync(cwd);
  writeFiles(cwd, { 'a.txt': 'alpha\n', 'deep/b.txt': 'beta\n', 'node_modules/c.txt': PRIVATE });
  const { stdout } = await user.cli(['--dry-run', 'Why?', '--attach', 'a.txt', '**/*.txt'], { cwd });
  assert.deepEqual(stdout.match(/alpha|beta|heron/g), ['alpha', 'beta']);
  const { code, stderr } = await user.cli(['--dry-run', '--git-diff', 'Why?'], { cwd });
  assert.equal(code, 2);
  assert.match(stderr, /not in a git repository/);
});
