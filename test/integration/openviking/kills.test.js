import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { kill } from '../../support/user.js';
import { until } from '../../support/wait.js';
import { newStoreUser } from './fixture.js';
import { startProxy } from './proxy.js';
import { startOpenViking } from './server.js';

// A restart of the server and the wait after a doubtful send each take seconds, so users go through them side by side.
const USERS = 10;
const WAVES = 5;

let seed = 18;
const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;

/** Where in a request the victim dies. Each returns nothing, so the worker never gets the reply. */
const MOMENTS = {
  async 'before it arrives'(_forward, strike) {
    await strike();
  },
  async 'while it is handled'(forward, strike, milliseconds) {
    await Promise.allSettled([forward(), delay(milliseconds).then(strike)]);
  },
  async 'once it is stored'(forward, strike) {
    await forward();
    await strike();
  },
  async 'before it arrives late'(forward, strike) {
    await strike();
    await delay(1_000);
    await forward();
  },
};

const REQUESTS = [
  ({ body }) => body.includes('"role":"user"'),
  ({ body }) => body.includes('"role":"assistant"'),
  ({ url }) => url.endsWith('/commit'),
];

test(`${USERS * WAVES} rounds of killing the worker or the server lose no turn and double none`, async (t) => {
  const server = await startOpenViking(t);
  const players = [];
  while (players.length < USERS) {
    const proxy = await startProxy(t, server.url);
    // Every turn is committed, so a message in doubt may be in an archive as well as in the live session.
    const settings = { autoRecall: false, commitTokenThreshold: 1, commitKeepRecentCount: 0 };
    const fixture = await newStoreUser(t, proxy.url, settings);
    players.push({ ...fixture, proxy, agent: fixture.newAgent(), said: [] });
  }

  /** Plays a turn, and returns once the victim has died during one of that turn's requests. */
  async function playRound({ agent, proxy, said, listWorkers }, { isTarget, moment, milliseconds }, strike) {
    const strikes = [];
    const killWorkers = () => listWorkers().forEach(({ pid }) => kill(pid));
    const texts = [`Request ${said.length}.`, `Answer ${said.length}.`];
    said.push(...texts);
    await agent.userSays(texts[0]);
    proxy.intercept = (request, forward) => {
      if (strikes.length > 0 || !isTarget(request)) return forward();
      strikes.push(MOMENTS[moment](forward, strike ?? killWorkers, milliseconds));
      return strikes[0];
    };
    await agent.stop(texts[1]);
    await until(
      'the kill',
      async () => {
        await delay(250);
        // A loaded server can time a worker out before it comes to that request.
        if (strikes.length === 0 && listWorkers().length === 0) await agent.stop(texts[1]);
        return strikes.length > 0;
      },
      120_000,
    );
    await Promise.all(strikes);
  }

  const replay = async ({ repository }) => {
    let stderr;
    const isEmptied = async () => (stderr = (await repository.cli(['replay'])).stderr) === '';
    await until('the queue to empty', isEmptied, 120_000).catch(({ message }) =>
      assert.fail(`${message}: ${stderr}`),
    );
  };

  for (let wave = 0; wave < WAVES; wave++) {
    const plans = players.map(() => ({
      isTarget: REQUESTS[random(5) % REQUESTS.length],
      moment: Object.keys(MOMENTS)[random(4)],
      milliseconds: random(30),
    }));
    const others = players.toSpliced(wave, 1);
    await Promise.all(others.map((player) => playRound(player, plans[players.indexOf(player)])));
    // The server dies last, while the others' workers are recovering.
    const recovering = others.map(({ repository }) => repository.cli(['replay']));
    const moment = wave % 2 === 0 ? 'while it is handled' : 'once it is stored';
    await playRound(players[wave], { ...plans[wave], moment }, () => server.kill());
    await server.start();
    await Promise.all(recovering);
    await Promise.all(players.map(replay));
  }

  for (const { agent, said, repository } of players) {
    assert.deepEqual(await server.readSession(`ag-${agent.id}`), said);
    const [{ sent, queued }] = (await repository.cli(['list', '--sessions', '--json'])).json;
    assert.deepEqual([sent, queued], [said.length, 0]);
  }
});
