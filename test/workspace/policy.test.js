import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { writeFiles } from '../support/user.js';
import { assertRefused, bodyOf, newFixture, PRIVATE } from './fixture.js';

const { user, agentIn, project, repository } = await newFixture();
const holding = (paths) => Object.fromEntries(paths.map((path) => [path, `${PRIVATE} ${path}\n`]));
const linesOf = (text) => text.trimEnd().split('\n');

test('environment files, keys, keystores and credentials are refused in any letter case', async () => {
  const forbidden = {
    'environment file': [
      '.env',
      '.ENV.Local',
      'api/.env.production',
      '.envrc',
      'prod.env',
      '.env.example.bak',
    ],
    'key file': ['tls/server.PEM', 'a.key', 'id_ed25519', 'Deploy_RSA', '.ssh/config', '.ssh/.env.example'],
    keystore: ['release.jks', 'cert.P12'],
    'credential file': ['.npmrc', '.aws/config', 'Credentials.json', 'infra/terraform.tfstate'],
  };
  const fine = [
    '.env.example',
    '.ENV.local.Sample',
    'env.ts',
    'src/credentials.ts',
    'id_rsa.pub',
    '.gitignore',
  ];
  const { agent } = await project(holding([...Object.values(forbidden).flat(), ...fine]));
  for (const [reason, paths] of Object.entries(forbidden)) {
    for (const path of paths) assertRefused(await agent.read(path), new RegExp(reason));
  }
  for (const path of fine) assert.equal(bodyOf((await agent.read(path)).text), `${PRIVATE} ${path}\n`);
});

test('a path is judged as written and as resolved', async () => {
  const { path, agent } = await project({ ...holding(['.env']), 'a.txt': 'fine\n' });
  writeFiles(user.home, holding(['diary.txt']));
  const links = { out: join(user.home, 'diary.txt'), door: user.home, innocent: '.env', meta: '.git' };
  const others = { 'b.pem': 'a.txt', zero: '/dev/zero', same: 'a.txt', loop: 'loop' };
  for (const [name, target] of Object.entries({ ...links, ...others })) symlinkSync(target, join(path, name));
  execFileSync('mkfifo', [join(path, 'pipe')]);
  const outside = /outside the workspace/;
  for (const [written, reason] of [
    ['../../diary.txt', outside],
    ['~/diary.txt', outside],
    [join(user.home, 'diary.txt'), outside],
    ['out', outside],
    ['door/diary.txt', outside],
    ['door/absent.txt', outside],
    ['zero', outside],
    ['x/../.env', /environment file/],
    ['.env/', /environment file/],
    ['innocent', /environment file/],
    ['b.pem', /key file/],
    ['a.txt\0.png', /not a valid path/],
    ['.git/config', /git’s own data/],
    ['.GIT/config', /git’s own data/],
    ['meta/config', /git’s own data/],
    ['pipe', /not a regular file/],
    ['.', /a folder/],
  ]) {
    assertRefused(await agent.read(written), reason);
  }
  assertRefused(await agent.read('config', { workspace: '.git' }), /git’s own data/);
  for (const absent of ['loop', 'a.txt/x'])
    assertRefused(await agent.read(absent), /no file/, 'file-missing');
  assert.equal(bodyOf((await agent.read('same')).text), 'fine\n');

  const diff = await agent.diff();
  assert.ok(!diff.includes(PRIVATE));
  assert.match(diff, /^\[DIFF FILTERED: innocent \(environment file\)\]$/m);
  assert.match(diff, /^\[DIFF FILTERED: out \(outside the workspace\)\]$/m);
  assertRefused(await agent.call('get_git_diff_page', { file: '../..' }), outside);
});

test('the state folder cannot be read even where it lies in the workspace', async () => {
  const { path, cli } = repository({ 'a.txt': 'fine\n', 'state/jobs/answer.txt': PRIVATE });
  const env = { DUALBRAIN_HOME: join(path, 'state') };
  const { code, stderr } = await cli(['--dry-run', 'Why?', '--attach', 'state/jobs/answer.txt'], { env });
  assert.equal(code, 6);
  assert.match(stderr, /dualbrain’s own state/);
});

test('.brainignore files accumulate, and neither a subfolder nor a ! line lifts a rule from above', async () => {
  const closed = [
    'app/plans/q3.md',
    'app/a.secret',
    'app/B.SECRET',
    'app/local.txt',
    'app/re\u0301sume\u0301.md',
  ];
  const { path, agent, write } = await project(holding([...closed, 'app/.env', 'app/open.secret']));
  write({
    '.brainignore': '\ufeffplans/\r\n# notes\r\n*.secret\r\n!open.secret\r\nrésumé.md',
    'app/.brainignore': '/local.txt\r!a.secret\n!plans/\n!.env\n',
  });
  const below = await agentIn(join(path, 'app'));
  for (const file of closed) {
    assertRefused(await agent.read(file), /\.brainignore/);
    assertRefused(await below.read(file.slice('app/'.length)), /\.brainignore/);
  }
  assertRefused(await below.read('.env'), /environment file/);
  assert.equal((await below.read('open.secret')).isError, false);
});

test('a .brainignore that cannot be read closes its folder, and says so', async () => {
  const { agent, write } = await project(holding(['a.txt']));
  write({ '.brainignore': Buffer.from('café.txt\r\n', 'latin1') });
  assertRefused(await agent.read('a.txt'), /\.brainignore .* UTF-8/);
});

test('a rule that the change deletes holds until that is committed, and for a review of those commits', async () => {
  const { path, agent, write, commit, cli } = await project({
    '.brainignore': 'plans.md\n',
    'plans.md': 'old\n',
  });
  rmSync(join(path, '.brainignore'));
  write(holding(['plans.md']));
  assert.match(await agent.diff(), /^\[DIFF FILTERED: plans.md \(\.brainignore, as committed\)\]$/m);
  assertRefused(await agent.read('plans.md'), /as committed/);
  commit();
  assert.equal((await agent.read('plans.md')).isError, false);
  const { stdout } = await cli(['--dry-run', '--git-diff', '--base', 'HEAD~1', 'Why?']);
  assert.match(stdout, /DIFF FILTERED: plans.md/);
  assert.ok(!stdout.includes(PRIVATE));
});

test('a forbidden file leaves one line, whether edited, new, deleted or at either end of a rename', async () => {
  const files = ['.env', 'gone.pem', 'from.key', 'to.txt', 'moved.key', 'up.key'];
  const { path, agent, write, git } = await project({
    ...Object.fromEntries(files.map((file) => [file, `${file} ${PRIVATE}\n`.repeat(3)])),
    'sub/kept.txt': 'kept\n',
  });
  write({ '.env': `${PRIVATE} again\n`, '.env.local': PRIVATE });
  git('rm', '-q', 'gone.pem');
  git('mv', 'from.key', 'from.txt');
  git('mv', 'to.txt', 'to.key');
  git('mv', 'up.key', 'sub/down.txt');
  renameSync(join(path, 'moved.key'), join(path, 'moved.txt'));
  const renamed = (name) => `[DIFF FILTERED: ${name} (renamed from a withheld file: key file)]`;
  assert.deepEqual(linesOf(await agent.diff()), [
    '[DIFF FILTERED: .env (environment file)]',
    '[DIFF FILTERED: .env.local (environment file)]',
    renamed('from.txt'),
    '[DIFF FILTERED: gone.pem (key file)]',
    renamed('moved.txt'),
    renamed('sub/down.txt'),
    '[DIFF FILTERED: to.key (key file)]',
  ]);
  for (const file of ['from.txt', 'moved.txt'])
    assert.deepEqual(linesOf(await agent.diff({ file })), [renamed(file)]);
  assert.deepEqual(linesOf(await agent.diff({ workspace: 'sub' })), [renamed('down.txt')]);
});
