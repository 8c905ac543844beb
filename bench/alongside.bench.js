// What a review adds to the slowest thing that it waits for: its checks, its reviewer, or a member of its panel.
import { setTimeout as delay } from 'node:timers/promises';
import { startEndpoint } from '../test/support/endpoint.js';
import { roundingTide, tidepool } from '../test/support/tidepool.js';
import { newUser } from '../test/support/user.js';
import { median, milliseconds } from './measure.js';

const CASES = [
  { name: 'a check of 4 s beside a reviewer of 2 s', checkSeconds: 4, thinkSeconds: [2] },
  { name: 'a check of 2 s beside a reviewer of 4 s', checkSeconds: 2, thinkSeconds: [4] },
  { name: 'a panel of 2 s and 4 s', checkSeconds: 0, thinkSeconds: [2, 4] },
];

export default async function ({ after, report }) {
  const user = await newUser({ after });
  const servers = [await startEndpoint({ after }), await startEndpoint({ after })];
  const endpoints = Object.fromEntries(
    servers.map(({ settings }, at) => [`m${at}`, { ...settings, contextTokens: 100_000 }]),
  );
  user.configure({ backends: Object.keys(endpoints), endpoints, notify: false });

  for (const [number, { name, checkSeconds, thinkSeconds }] of CASES.entries()) {
    const repository = user.repository(
      { ...tidepool, Makefile: `test:\n\tsleep ${checkSeconds}\n`, 'package.json': '{}' },
      `project-${number}`,
    );
    await repository.cli(['checks', 'allow']);
    for (const [at, seconds] of thinkSeconds.entries())
      servers[at].reply = () => delay(seconds * 1000, '[APPROVED]');
    const via = thinkSeconds.map((_, at) => `m${at}`).join();
    const times = [];
    for (let round = 0; round < 3; round++) {
      repository.write({ 'src/tide.js': `${roundingTide}// ${round}\n` });
      times.push(
        await milliseconds(async () => {
          const { code, stdout } = await repository.cli(['--review', '--check', '--via', via]);
          if (code !== 0) throw new Error(stdout);
        }),
      );
    }
    const added = median(times) - Math.max(checkSeconds, ...thinkSeconds) * 1000;
    report(`${name}, beyond the longer`, `${added.toFixed(0)} ms`, '1000 ms');
  }
}
