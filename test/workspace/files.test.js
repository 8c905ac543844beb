import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { fakeToken } from '../support/tidepool.js';
import { writeFiles } from '../support/user.js';
import { assertRefused, bodyOf, newFixture, numbered, PRIVATE } from './fixture.js';

const { user, project, repository } = await newFixture();
const attaching = (...patterns) => ['--dry-run', '--json', 'Why?', '--attach', ...patterns];

test('a file with a BOM, CRLF or accents reads like a clean one', async () => {
  const clean = 'café\n潮\n';
  const saved = {
    'bom.txt': `\ufeff${clean}`,
    'crlf.txt': clean.replaceAll('\n', '\r\n'),
    'Zoë’s "1".txt': clean,
  };
  const { agent } = await project({ ...saved, 'open.txt': clean.trim(), 'empty.txt': '' });
  for (const path of Object.keys(saved)) assert.equal(bodyOf((await agent.read(path)).text), clean);
  assert.equal(bodyOf((await agent.read('open.txt')).text), clean.trim());
  assert.equal((await agent.read('empty.txt')).fields.totalBytes, '0');
});

test('text in any encoding is read, and a binary or oversized file gets a message that says so', async () => {
  const { agent, write } = await project();
  write({
    'logo.png': Buffer.from([0x89, 0x50, 0, 1]),
    'latin.txt': Buffer.from('café', 'latin1'),
    'wide.txt': Buffer.from('\ufeffcafé', 'utf16le'),
    'huge.log': 'x'.repeat(8 * 1024 * 1024 + 1),
  });
  assertRefused(await agent.read('logo.png'), /binary/);
  assert.equal(bodyOf((await agent.read('latin.txt')).text), 'caf\ufffd');
  assert.equal(bodyOf((await agent.read('wide.txt')).text), 'café');
  assertRefused(await agent.read('huge.log'), /limit of 8 MiB/, 'over-limit');
});

test('a file is redacted before it is cut into pages', async () => {
  const { agent } = await project({ 'a.js': `connect('${fakeToken}');\n` });
  let joined = '';
  for (let offset = 0; !Number.isNaN(offset);) {
    const { text, fields } = await agent.read('a.js', { offset, maxBytes: 16 });
    joined += bodyOf(text);
    offset = Number(fields.nextOffset);
  }
  assert.match(joined, /^connect\('\[REDACTED:github-token#\w+\]'\);\n$/);
});

test('a glob skips node_modules and ignored files, follows no link out, and names what it withheld', async () => {
  const { path, write, cli } = repository({
    '.gitignore': 'dist/\n',
    'src/a.js': 'alpha\n',
    'app/[id].js': 'beta\n',
  });
  writeFiles(user.home, { 'elsewhere/x.js': PRIVATE });
  write({
    'src/new.js': 'gamma\n',
    'src/.env.js': PRIVATE,
    'dist/a.js': 'built',
    'node_modules/m/a.js': PRIVATE,
  });
  symlinkSync(join(user.home, 'elsewhere'), join(path, 'src/door'));
  symlinkSync(join(user.home, 'elsewhere/x.js'), join(path, 'src/link.js'));

  const { json } = await cli(attaching('**/*.js', 'src/a.js'));
  assert.deepEqual(json.messages.join().match(/alpha|beta|gamma|heron|built/g), ['beta', 'alpha', 'gamma']);
  assert.deepEqual(json.withheld, [
    { path: 'src/.env.js', reason: 'environment file' },
    { path: 'src/link.js', reason: 'outside the workspace' },
  ]);
  const named = await cli(attaching('app/[id].js', 'dist/a.js'));
  assert.deepEqual(named.json.messages.join().match(/beta|built/g), ['beta', 'built']);

  for (const [pattern, message] of [
    ['src/door/*.js', /outside the workspace/],
    ['{*,../../elsewhere/*}.js', /outside the workspace/],
    ['dist/*.js', /what git ignores/],
  ]) {
    const { code, stdout, stderr } = await cli(attaching(pattern));
    assert.equal(code, 6);
    assert.match(stdout + stderr, message);
  }
});

test('a glob finds the files of a project that a repository above it ignores', async () => {
  const { path, write } = repository({ '.gitignore': 'project/\n' });
  write({ 'project/a.js': 'alpha\n' });
  const { json } = await user.cli([...attaching('*.js'), '--workspace', 'project'], { cwd: path });
  assert.match(json.messages.join(), /alpha/);
});

test('a glob or a change past its limit is refused by name', async () => {
  const { agent, write } = await project();
  write(
    Object.fromEntries(
      numbered(5_001, 'cache/file')
        .trim()
        .split('\n')
        .map((name) => [name, '']),
    ),
  );
  const ask = (pattern) => agent.call('ask_chatgpt', { prompt: 'Why?', files: [pattern] });
  assertRefused(await ask('cache/*'), /5001 files, over the limit of 1000/, 'over-limit');
  assertRefused(await ask('{a,b}'.repeat(40)), /limit of 8 pairs of braces/, 'over-limit');
  assertRefused(await agent.call('get_git_diff_page'), /limit of 5000; 5001 are in cache\//, 'over-limit');
});
