import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { newUser } from '../test/support/user.js';
import { bareStart, median, paired, times } from './measure.js';

const PACKAGES = 200;

function buildWorkspace() {
  const scripts = { test: 'node --test', build: 'tsc -b', lint: 'eslint .' };
  const files = {
    'package.json': JSON.stringify({
      workspaces: ['packages/*'],
      scripts: { test: 'npm test --workspaces' },
    }),
  };
  for (let number = 0; number < PACKAGES; number++) {
    files[`packages/p${number}/package.json`] = JSON.stringify({ name: `p${number}`, scripts });
    for (const name of ['src/index.js', 'src/util.js', 'test/index.test.js', 'README.md'])
      files[`packages/p${number}/${name}`] = `// ${number}\n`;
  }
  return files;
}

async function measureListing(t, user) {
  const repository = user.repository(buildWorkspace());
  const start = (...args) =>
    spawnSync(process.execPath, [join(user.plugin, 'bin/dualbrain'), ...args], {
      cwd: repository.path,
      env: user.env,
    });
  const list = () => {
    if (JSON.parse(start('checks', '--json').stdout).length !== 3 * PACKAGES + 1)
      throw new Error('Some checks were not found.');
  };
  t.report(
    `\`dualbrain checks\` on ${PACKAGES} packages, in bare starts`,
    times(await paired(list, bareStart)),
    '3',
  );
  t.report(
    'of which any command costs (`--version`)',
    times(await paired(() => start('--version'), bareStart)),
  );
  repository.write({ 'packages/p1/src/index.js': '// changed\n' });
  t.report('with an uncommitted change', times(await paired(list, bareStart)), '3');
}

/** The time from the end of the slower of a check and a reviewer until the verdict is printed. */
async function measureVerdict(user, checkSeconds, reviewerSeconds, round) {
  const repository = user.repository(
    { Makefile: `test:\n\t@sleep ${checkSeconds}; touch ended\n`, '.gitignore': 'ended\n' },
    `verdict-${checkSeconds}-${round}`,
  );
  await repository.cli(['checks', 'allow']);
  repository.write({ 'a.js': 'export {};\n' });
  const { jobId } = (await repository.cli(['--review', '--timeout', '0', '--json'])).json;
  await delay(reviewerSeconds * 1000);
  const repliedAt = Date.now();
  const { json } = await repository.cli(['answer', jobId, '--json'], { input: '[APPROVED]' });
  if (json.verdict !== 'approved') throw new Error(`Not approved: ${JSON.stringify(json)}`);
  return Date.now() - Math.max(repliedAt, statSync(join(repository.path, 'ended')).mtimeMs);
}

export default async function benchmark(t) {
  const user = await newUser(t);
  user.configure({ backends: ['manual'], notify: false });
  await measureListing(t, user);
  for (const [slower, checkSeconds, reviewerSeconds] of [
    ['check', 3, 1],
    ['reviewer', 1, 3],
  ]) {
    const delays = [];
    for (let round = 0; round < 3; round++)
      delays.push(await measureVerdict(user, checkSeconds, reviewerSeconds, round));
    t.report(`a verdict, after a slower ${slower} has ended`, `${median(delays).toFixed(0)} ms`, '1000 ms');
  }
}
