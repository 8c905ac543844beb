import assert from 'node:assert/strict';
import { after } from 'node:test';
import { Antigravity } from '../support/antigravity.js';
import { tidepool } from '../support/tidepool.js';
import { newUser } from '../support/user.js';
import { until } from '../support/wait.js';

/** One user and host for all the tests of a file. Consults go to the manual back end, which needs no browser. */
export async function sharedFixture() {
  const user = await newUser({ after });
  const host = new Antigravity({ after }, user);
  let projects = 0;
  const configure = (settings) => user.configure({ backends: ['manual'], notify: false, ...settings });
  const captured = () =>
    until(
      'the capture worker',
      () => !user.processes().some(({ command }) => command.includes('capture-worker')),
    );

  return {
    user,
    host,
    configure,
    captured,

    /** A fresh repository, and a conversation in it. */
    project: (settings, files = tidepool) => {
      const repository = user.repository(files, `project-${++projects}`);
      configure(settings);
      const newAgent = () => host.conversation([repository.path]);
      return { repository, agent: newAgent(), newAgent };
    },

    /** A whole turn, up to the end of its capture. */
    turn: async (agent, request, answer) => {
      await agent.userSays(request);
      await agent.stop(answer);
      await captured();
    },

    /** Gives a manual job its reply, and waits for its end. */
    answer: async (repository, jobId, reply) => {
      const { code, stderr } = await repository.cli(['answer', jobId], { input: reply });
      assert.equal(code, 0, stderr);
    },
  };
}
