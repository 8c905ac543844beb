import assert from 'node:assert/strict';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { fakeToken } from '../support/tidepool.js';
import { assertRefused, newFixture, PRIVATE } from './fixture.js';

const { project, repository } = await newFixture();
const little = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
const big = (text) => little(text).swap16();
const SHIFT_JIS = Buffer.from('// \x93\xfa\x96\x7b\nint tide;\n', 'latin1');

test('a UTF-16 file gets a line diff, whether it is changed, converted, new or deleted', async () => {
  // One byte of 上 is a newline.
  const [before, after] = ['flask==2\n# 上\nrich==1\n', 'flask==3\n# 上\nrich==1\n'];
  const { agent, write, path } = await project({
    'little.txt': little(before),
    'big.txt': big(before),
    'converted.txt': before,
    'resaved.txt': little(before),
    'gone.txt': little('gone\n'),
  });
  write({
    'little.txt': little(after),
    'big.txt': big(after),
    'converted.txt': little(after),
    'resaved.txt': before.replaceAll('\n', '\r\n'),
    'new.ps1': little(`connect('${fakeToken}')\n`),
  });
  rmSync(join(path, 'gone.txt'));
  for (const file of ['little.txt', 'big.txt']) {
    assert.match(await agent.diff({ file }), /\n-flask==2\n\+flask==3\n # 上\n rich==1\n$/);
  }
  assert.match(await agent.diff({ file: 'converted.txt' }), /from UTF-8 to UTF-16LE\n[^]*\+flask==3\n/);
  assert.match(await agent.diff({ file: 'resaved.txt' }), /from UTF-16LE to UTF-8\n$/);
  assert.match(await agent.diff({ file: 'gone.txt' }), /\n-gone\n$/);
  assert.match(await agent.diff({ file: 'new.ps1' }), /\n\+connect\('\[REDACTED:github-token#\d+\]'\)\n$/);
});

test('bytes that are not UTF-8 are replaced, and each reader is told where', async () => {
  const { agent, write, cli } = await project();
  write({ 'Tide.java': SHIFT_JIS });
  const told = /replaced with \ufffd on line 1\b/;
  assert.match(await agent.diff(), told);
  assert.match(await agent.diff(), /\+int tide;/);
  assert.match((await agent.read('Tide.java')).fields.note, told);
  const { stdout, stderr } = await cli(['--dry-run', '--file', 'Tide.java', '--attach', 'Tide.java']);
  assert.match(stdout, told);
  assert.match(stderr, told);
});

test('a UTF-16 prompt gives the same message as a clean one', async () => {
  const { cli } = repository();
  const ask = async (input) => (await cli(['--dry-run'], { input })).stdout;
  const [clean, wide] = await Promise.all([ask('Why 潮?\n'), ask(little('Why 潮?\n'))]);
  assert.match(clean, /Why 潮\?/);
  assert.equal(wide, clean);
});

test('a .brainignore holds in any encoding, on disk and as committed', async () => {
  const rules = { a: little('x.txt\n'), b: big('x.txt'), c: Buffer.from('# café\nx.txt', 'latin1') };
  const files = Object.entries(rules).flatMap(([folder, text]) => [
    [`${folder}/.brainignore`, text],
    [`${folder}/x.txt`, PRIVATE],
    [`${folder}/y.txt`, 'open'],
  ]);
  const { agent, path } = await project(Object.fromEntries(files));
  for (const folder of Object.keys(rules)) {
    assert.equal((await agent.read(`${folder}/y.txt`)).isError, false);
    assertRefused(await agent.read(`${folder}/x.txt`), /\.brainignore\.$/);
    rmSync(join(path, folder, '.brainignore'));
    assertRefused(await agent.read(`${folder}/x.txt`), /as committed/);
  }
});

test('a glob is refused where git will not say what is ignored', async () => {
  const { path, write, cli } = repository({ 'a.js': 'alpha\n' });
  write({ '.git/info/exclude': 'notes.txt\n', 'notes.txt': PRIVATE });
  // Git refuses this as it refuses another user's repository, and the test needs no second user.
  appendFileSync(join(path, '.git/config'), '[core]\nrepositoryformatversion = 99\n');
  const { json } = await cli(['--dry-run', '--json', 'Why?', '--attach', '*']);
  assert.equal(json.error.code, 'git-failed');
  assert.ok(!json.error.message.includes(path));
});
