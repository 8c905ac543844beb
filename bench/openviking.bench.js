import { once } from 'node:events';
import { createServer } from 'node:net';
import { Antigravity } from '../test/support/antigravity.js';
import { kill, newUser, writeFiles } from '../test/support/user.js';
import { runHook } from './hooks.bench.js';
import { bareStart, median, milliseconds, times } from './measure.js';

const ROUNDS = 15;

export default async ({ after, report }) => {
  // The worst server for a hook: it takes the connection and never answers.
  const server = createServer((socket) => socket.on('error', () => {}).unref());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  after(() => server.close());

  const user = await newUser({ after });
  const url = `http://127.0.0.1:${server.address().port}`;
  writeFiles(user.home, { '.openviking/ovcli.conf': JSON.stringify({ url }) });
  user.configure({ openviking: { enabled: true } });
  const agent = new Antigravity({ after }, user).conversation([user.repository().path]);
  const prompt = 'Convert the tide tables to minutes.';
  await agent.userSays(prompt);
  agent.record('MODEL', 'PLANNER_RESPONSE', { content: 'Converted.' });

  /** The worker that Stop leaves behind must not run beside the next measurement. */
  const measure = async (event) => {
    const pairs = [];
    while (pairs.length < ROUNDS) {
      const baselineMs = await milliseconds(bareStart);
      const ms = await milliseconds(() => runHook(user, event, agent, prompt));
      pairs.push({ ms, baselineMs, ratio: ms / baselineMs });
      for (const { pid } of user.processes()) kill(pid);
    }
    const names = ['ms', 'baselineMs', 'ratio'];
    return times(Object.fromEntries(names.map((name) => [name, median(pairs.map((pair) => pair[name]))])));
  };
  report('Stop with the store on', await measure('Stop'), '1.4 ×');
  report(
    'PreInvocation with the store on, a prompt already asked about',
    await measure('PreInvocation'),
    '1.4 ×',
  );
};
