import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { startEndpoint } from '../test/support/endpoint.js';
import { roundingTide, tidepool } from '../test/support/tidepool.js';
import { newUser } from '../test/support/user.js';
import { bareStart, paired, times } from './measure.js';

const FILES = 50_000;
const FILES_A_FOLDER = 50;

export default async function benchmark(t) {
  const [user, server] = await Promise.all([newUser(t), startEndpoint(t)]);
  server.reply = () => '[APPROVED]';
  user.configure({ backends: ['local'], notify: false, endpoints: { local: server.settings } });
  const files = { ...tidepool };
  for (let number = 0; number < FILES; number++)
    files[`lib/m${Math.floor(number / FILES_A_FOLDER)}/f${number}.js`] = `// ${number % FILES_A_FOLDER}\n`;
  const repository = user.repository(files);
  const options = { cwd: repository.path, env: user.env };

  const allowance = () => {
    for (let count = 0; count < 2; count++) spawnSync('git', ['status'], options);
    for (let count = 0; count < 3; count++) bareStart();
  };
  async function measure(what, verdict) {
    const status = () => {
      const { stdout } = spawnSync(
        process.execPath,
        [join(user.plugin, 'bin/dualbrain'), 'status', '--json'],
        options,
      );
      if (JSON.parse(stdout).verdict !== verdict) throw new Error(`The verdict is not ${verdict}.`);
    };
    t.report(
      `${what}, against 2 \`git status\` and 3 bare starts`,
      times(await paired(status, allowance, 9)),
      '1',
    );
  }

  await measure(`\`status\` in ${FILES} files, clean`, null);
  repository.write({ 'src/tide.js': roundingTide });
  await repository.cli(['checks', 'run']);
  await repository.cli(['--review']);
  await measure('the same with an approved change', 'approved');
}
