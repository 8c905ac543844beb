import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { newUser } from '../test/support/user.js';
import { bareStart, paired, times } from './measure.js';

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

export default async function benchmark(t) {
  const user = await newUser(t);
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
