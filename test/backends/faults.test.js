// Kills the worker at random moments. test/jobs/faults.test.js does the same to ChatGPT, with its tab and browser.
// FAULT_ROUNDS and FAULT_SEED choose a longer or another run.
import assert from 'node:assert/strict';
import test, { after } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { kill, newUser } from '../support/user.js';
import { until } from '../support/wait.js';
import { backends } from './set-up.js';

const numRuns = Number(process.env.FAULT_ROUNDS ?? 2);
const seed = Number(process.env.FAULT_SEED ?? 5);
const milliseconds = (max) => fc.noBias(fc.nat(max));
const plans = fc.sample(fc.record({ strikeAfter: milliseconds(500), thinkFor: milliseconds(400) }), {
  seed,
  numRuns,
});

const user = await newUser({ after });
const cli = async (...args) => (await user.cli([...args, '--json'])).json;
const workers = () => user.processes().filter(({ command }) => command.includes('job-worker'));

for (const name of ['codex', 'claude', 'local', 'agy', 'manual']) {
  test(`a killed worker causes no double send, no wrong answer and no orphan, via ${name}`, async (t) => {
    let model;
    const { settings, carry } = await backends[name](t, user, (request) => model(request));
    user.configure({ ...settings, backends: [name], notify: false });
    const tally = { answered: 0, 'unsure-sent': 0 };

    for (const [number, plan] of plans.entries()) {
      const about = `round ${number}: ${JSON.stringify(plan)}`;
      let received = 0;
      model = () => {
        received++;
        return delay(plan.thinkFor, `Answer ${number}.`);
      };
      const { jobId } = await cli('ask', `Question ${number}?`, '--new', '--timeout', '0');
      const carried = carry?.(jobId);
      // On a slow machine every strike would come before the send, so every other one is counted from it.
      if (number % 2 === 1) await until('the message', () => received > 0);
      await delay(plan.strikeAfter);
      for (const { pid } of workers()) kill(pid);
      await carried;

      const { text, error } = await cli('fetch', jobId);
      if (error)
        assert.ok(error.code === 'unsure-sent' && text === '' && received <= 1, `${about} ${error.message}`);
      else assert.deepEqual([text, received], [`Answer ${number}.`, 1], about);
      tally[error?.code ?? 'answered']++;
      await until(`every process to end after ${about}`, () => user.processes().length === 0);
    }
    t.diagnostic(JSON.stringify(tally));
  });
}
