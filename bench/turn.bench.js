import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../test/support/user.js';
import { until } from '../test/support/wait.js';
import { newWorld } from '../test/support/world.js';
import { bareStart, median, paired, times } from './measure.js';

const ROUNDS = 7;

const prompt = (round) =>
  Array.from({ length: 2_500 }, (_, line) =>
    `  const tide_${line} = height(${round}) < limit;`.padEnd(39),
  ).join('\n');

/** A reply in pieces of twenty characters, as a model streams it. */
const replyOf = (bytes) => Array.from({ length: bytes / 20 }, () => 'The tide comes in.\n\n');

/** Has each job worker leave its peak memory in a file, and returns a reader of the latest, in MB. */
function watchWorkerMemory(user) {
  const record = join(user.scratch, 'peak');
  writeFiles(user.scratch, {
    'peak.cjs': `if (process.argv[1].includes('job-worker')) process.on('exit', () =>
      require('node:fs').writeFileSync(${JSON.stringify(record)}, String(process.resourceUsage().maxRSS)));`,
  });
  user.env.NODE_OPTIONS = `--require "${join(user.scratch, 'peak.cjs')}"`;
  return () => Number(readFileSync(record, 'utf8')) / 1000;
}

export default async function turn(bench) {
  const { user, site, host } = await newWorld(bench);
  user.configure({ notify: false });
  const workerMegabytes = watchWorkerMemory(user);
  const repository = user.repository();
  const agent = host.conversation([repository.path]);
  await agent.userSays('Ask away.');
  let asked = 0;
  const waitForWorkers = () =>
    until(
      'the worker to exit',
      () => !user.processes().some(({ command }) => command.includes('job-worker')),
    );

  /** Times one call, from the agent to the site and back. The first of a series only warms up. */
  async function series(session, compose, reply) {
    const timings = [];
    for (let round = 0; round <= ROUNDS; round++) {
      site.reply = () => reply;
      const text = compose(asked++);
      const calledAt = performance.now();
      const result = await agent.call('ask_chatgpt', { prompt: text, session });
      const returnedAt = performance.now();
      if (!result.text.startsWith('[STATUS: DONE]') || !site.messages.at(-1).text.includes(text.trim()))
        throw new Error(result.text);
      const { startedAt, endedAt } = site.turns.at(-1);
      await waitForWorkers();
      timings.push({
        out: startedAt - calledAt,
        back: returnedAt - endedAt,
        reply: returnedAt - startedAt,
        mb: workerMegabytes(),
      });
    }
    const middle = (name) => median(timings.slice(1).map((timing) => timing[name]));
    return { out: middle('out'), back: middle('back'), reply: middle('reply'), mb: middle('mb') };
  }

  for (const [session, chat] of [
    ['new', 'a new chat'],
    ['reuse', 'the same chat'],
  ]) {
    const { out, back } = await series(session, prompt, 'Done.');
    bench.report(
      `100 KB in 2,500 lines, from the call to the site, in ${chat}`,
      `${out.toFixed(0)} ms`,
      '1000 ms',
    );
    bench.report(`from the reply’s last byte to the caller, in ${chat}`, `${back.toFixed(0)} ms`, '100 ms');
  }

  site.reply = () => 'Done.';
  async function askThroughCli() {
    const { stdout, stderr } = await repository.cli(['--new'], { input: prompt(asked++) });
    if (stdout.trim() !== 'Done.') throw new Error(stdout + stderr);
  }
  // A worker that is still tidying up would slow the bare start.
  const whole = await paired(askThroughCli, bareStart, ROUNDS, waitForWorkers);
  bench.report('a whole turn of 100 KB through the CLI, against a bare start', times(whole), 'at most 17 ×');

  const small = await series('reuse', (round) => `Question ${round}`, replyOf(20_000));
  const large = await series('reuse', (round) => `Question ${round}`, replyOf(200_000));
  const figures = `${large.reply.toFixed(0)} ms against ${small.reply.toFixed(0)} ms`;
  bench.report(
    'a reply of 200 KB against one of 20 KB',
    `${(large.reply / small.reply).toFixed(1)} × the time (${figures}), ${(large.mb / small.mb).toFixed(2)} × the worker’s memory`,
    '10 ×',
  );
}
