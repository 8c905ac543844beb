// What a review adds to the slowest thing that it waits for: its checks and proof, its reviewer, or a member of its panel.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { startEndpoint } from '../test/support/endpoint.js';
import { roundingTide, tidepool } from '../test/support/tidepool.js';
import { newUser } from '../test/support/user.js';
import { median, milliseconds } from './measure.js';

const CASES = [
  { name: 'a build of 4 s beside a reviewer of 2 s', target: 'build', checkSeconds: 4, thinkSeconds: [2] },
  { name: 'a build of 2 s beside a reviewer of 4 s', target: 'build', checkSeconds: 2, thinkSeconds: [4] },
  { name: 'tests of 2 s beside a reviewer of 2 s', target: 'test', checkSeconds: 2, thinkSeconds: [2] },
  { name: 'tests of 1 s beside a reviewer of 6 s', target: 'test', checkSeconds: 1, thinkSeconds: [6] },
  { name: 'a panel of 2 s and 4 s', target: 'build', checkSeconds: 0, thinkSeconds: [2, 4] },
];

export default async function ({ after, report }) {
  const user = await newUser({ after });
  const servers = [await startEndpoint({ after }), await startEndpoint({ after })];
  const endpoints = Object.fromEntries(
    servers.map(({ settings }, at) => [`m${at}`, { ...settings, contextTokens: 100_000 }]),
  );
  user.configure({ backends: Object.keys(endpoints), endpoints, notify: false });
  // A proof runs the tests again, so each run adds one character here.
  const tally = join(user.scratch, 'runs');

  for (const [number, { name, target, checkSeconds, thinkSeconds }] of CASES.entries()) {
    const recipe = `echo >> "${tally}"; sleep ${checkSeconds}; node src/tide.js`;
    const repository = user.repository(
      {
        'src/tide.js': tidepool['src/tide.js'],
        Makefile: `${target}:\n\t${recipe}\n`,
        'package.json': '{"type":"module"}',
      },
      `project-${number}`,
    );
    await repository.cli(['checks', 'allow']);
    for (const [at, seconds] of thinkSeconds.entries())
      servers[at].reply = () => delay(seconds * 1000, '[APPROVED]');
    const via = thinkSeconds.map((_, at) => `m${at}`).join();
    const times = [];
    for (let round = 0; round < 3; round++) {
      writeFileSync(tally, '');
      repository.write({ 'src/tide.js': `${roundingTide}// ${round}\n` });
      times.push(
        await milliseconds(async () => {
          const { code, stdout } = await repository.cli(['--review', '--check', '--via', via]);
          if (code !== 0) throw new Error(stdout);
        }),
      );
    }
    const runs = readFileSync(tally).length;
    const added = median(times) - Math.max(runs * checkSeconds, ...thinkSeconds) * 1000;
    report(`${name}, beyond the longer`, `${added.toFixed(0)} ms, with ${runs} runs of the check`, '1000 ms');
  }
}
