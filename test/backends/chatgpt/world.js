import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { after } from 'node:test';
import { kill } from '../../support/user.js';
import { gate, until } from '../../support/wait.js';
import { newWorld } from '../../support/world.js';

/** One user, site and browser for all the tests of a file, which run in turn. */
export async function sharedWorld() {
  const cleanups = [];
  after(async () => {
    for (const cleanup of cleanups) await cleanup();
  });
  const { user, site } = await newWorld({ after: (cleanup) => cleanups.push(cleanup) });
  const json = async (args, options) => (await user.cli([...args, '--json'], options)).json;
  let asked = 0;
  let before = 0;

  const world = {
    user,
    site,
    /** What the site has been sent during this test. */
    sent: () => site.messages.slice(before),
    /** Every question is different, so that none joins an earlier job. */
    ask: (flags = ['--new'], { prompt = `Question ${++asked}`, env } = {}) =>
      json(['ask', '--timeout', '90', ...flags], { input: prompt, env }),
    fetch: ({ jobId }) => json(['fetch', jobId, '--timeout', '90']),
    cancel: ({ jobId }) => json(['cancel', jobId]),
    record: ({ jobId }) => JSON.parse(readFileSync(join(user.state, 'jobs', jobId, 'job.json'), 'utf8')),

    killWorker: async (job) => {
      const { pid } = world.record(job).worker;
      kill(pid);
      await until('the worker to die', () => !user.processes().some((process) => process.pid === pid));
    },

    /** Starts a job whose answer, "First half, second half.", stops in the middle until `finish()`. */
    askHalfway: async (flags = ['--new']) => {
      const rest = gate();
      site.reply = () => ['First ', 'half, ', rest, 'second half.'];
      const job = await world.ask([...flags, '--timeout', '0']);
      await until('the site to take the message', () => world.record(job).receipt?.value.accepted);
      return { ...job, finish: rest.open };
    },

    /** A test of the site with these behaviours, in which nothing forbidden may be pressed. */
    scenario: (name, behaviours, body) => {
      void test(name, async (t) => {
        Object.assign(site, { reply: () => 'Hello.', signedOut: false });
        site.behave(...behaviours);
        user.configure({ notify: false });
        before = site.messages.length;
        await body(t);
        assert.deepEqual(site.missteps.splice(0), []);
      });
    },
  };
  return world;
}

export function assertAnswered(job, text = 'Hello.', warnings = []) {
  assert.deepEqual(
    { status: job.status, error: job.error, text: job.text },
    { status: 'done', error: undefined, text },
  );
  assert.equal(job.warnings.length, warnings.length, job.warnings.join('\n'));
  for (const [index, pattern] of warnings.entries()) assert.match(job.warnings[index], pattern);
}

export function assertEnded(job, status, code, words = /./) {
  assert.deepEqual([job.status, job.error?.code], [status, code], JSON.stringify(job));
  assert.match(`${job.error.message} ${job.error.next}`, words);
}
