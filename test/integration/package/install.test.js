import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { roundingTide, tidepool } from '../../support/tidepool.js';
import { newUser, projectRoot, run } from '../../support/user.js';
import { until } from '../../support/wait.js';

// npm keeps this machine's own settings and cache, from which scripts/build.sh has just installed every dependency.
const npmEnv = {
  ...process.env,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};

async function succeed(program, args, options) {
  const result = await run(program, args, { env: npmEnv, ...options });
  assert.equal(result.code, 0, result.stderr);
  return result.stdout.trim();
}

/** A repository that holds this work tree as it is, with nothing built or installed. */
async function freshClone(user) {
  const clone = user.repository({}, 'dualbrain');
  const files = await succeed('git', ['ls-files', '-co', '--exclude-standard'], { cwd: projectRoot });
  for (const file of files.split('\n').filter((name) => existsSync(join(projectRoot, name)))) {
    cpSync(join(projectRoot, file), join(clone.path, file));
  }
  clone.commit();
  return clone.path;
}

async function installWithNpm(user, source) {
  const folder = join(user.scratch, 'empty');
  mkdirSync(folder);
  await succeed('npm', ['install', '--prefix', folder, source], { cwd: folder });
  await succeed(join(folder, 'node_modules/.bin/dualbrain'), ['install'], { env: user.env });
  rmSync(folder, { recursive: true });
}

async function assertReviews(user) {
  user.configure({ backends: ['manual'] });
  const repository = user.repository(tidepool);
  repository.write({ 'src/tide.js': roundingTide });
  await repository.cli(['run', '--', 'npm', 'test']);
  const { jobId } = (await repository.cli(['--review', '--timeout', '0', '--json'])).json;
  await until(
    'the packet',
    async () => (await repository.cli(['fetch', '--timeout', '0', '--json'])).json.next,
  );
  assert.equal(
    (await repository.cli(['answer', jobId, '--json'], { input: '[APPROVED]' })).json.verdict,
    'approved',
  );
}

test('install.sh on a fresh clone, and a tarball packed from it, each give a plugin that reviews', async (t) => {
  const [cloner, packer] = await Promise.all([
    newUser(t, { install: false }),
    newUser(t, { install: false }),
  ]);
  const clone = await freshClone(cloner);
  const [cache, userconfig] = await Promise.all(
    ['cache', 'userconfig'].map((name) => succeed('npm', ['config', 'get', name])),
  );
  const env = { ...npmEnv, HOME: cloner.home, npm_config_cache: cache, npm_config_userconfig: userconfig };
  assert.match(await succeed(join(clone, 'install.sh'), [], { env }), /^Next: .*login.*$/m);
  assert.ok(!existsSync(join(clone, 'node_modules/@openai/codex')));
  const tarball = await succeed('npm', ['pack', '--silent', '--pack-destination', packer.scratch], {
    cwd: clone,
  });
  rmSync(clone, { recursive: true });
  await assertReviews(cloner);

  await installWithNpm(packer, join(packer.scratch, tarball.split('\n').at(-1)));
  await assertReviews(packer);
  assert.match(readFileSync(join(packer.plugin, 'LICENSE'), 'utf8'), /^MIT License/);
  assert.match(
    readFileSync(join(packer.plugin, 'NOTICES'), 'utf8'),
    /===== zod [^]*Permission is hereby granted/,
  );
});

test('a git URL installed with npm gives a plugin that reviews', async (t) => {
  const user = await newUser(t, { install: false });
  const bare = join(user.scratch, 'dualbrain.git');
  await succeed('git', ['clone', '-q', '--bare', await freshClone(user), bare]);
  await installWithNpm(user, `git+file://${bare}`);
  await assertReviews(user);
});
