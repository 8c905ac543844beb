import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';
import { findOpenSlot, writeReply } from '../../src/backends/manual/paste-files.ts';
import { until } from '../support/wait.js';
import { sharedFixture } from './fixture.js';

const { user, host, project, configure } = await sharedFixture();

async function pendingConsult() {
  const { repository, agent, newAgent } = project();
  await agent.userSays('continue');
  const { jobId } = (await agent.call('ask_chatgpt', { prompt: 'Why two tides?', timeout: 0 })).fields;
  return { repository, agent, newAgent, jobId, pending: new RegExp(`${jobId}, is still IN_PROGRESS`) };
}

test('a pending reply is mentioned once a user turn, and only to its own conversation', async () => {
  const { agent, newAgent, pending } = await pendingConsult();
  assert.match(await agent.preInvocation(), pending);
  assert.equal(await agent.preInvocation(), '');
  assert.equal(await agent.wakeUp(), '');
  assert.equal(await newAgent().userSays('continue'), '');

  assert.match(await agent.userSays('continue'), pending, 'a repeated prompt is a new turn');
  agent.record('MODEL', 'PLANNER_RESPONSE', {
    tool_calls: [{ name: 'grep', args: { Query: 'USER_INPUT' } }],
  });
  agent.record('MODEL', 'GENERIC', { content: 'x'.repeat(700_000) });
  assert.equal(await agent.preInvocation(), '');

  agent.record('USER_EXPLICIT', 'USER_INPUT', { content: '<USER_REQUEST>\nQueued.\n</USER_REQUEST>' });
  assert.match(await agent.wakeUp(), pending, 'a queued message arrives with the previous prompt');
  const caughtUp = {
    conversationId: agent.id,
    workspacePaths: agent.workspacePaths,
    lastUserInput: 'Queued.',
  };
  assert.deepEqual(await host.hook('PreInvocation', JSON.stringify(caughtUp)), {});
});

test('a finished reply is mentioned at once, then once a user turn until it is fetched', async () => {
  const { repository, agent, jobId, pending } = await pendingConsult();
  assert.match(await agent.preInvocation(), pending);
  // `dualbrain answer` would print the result, and so read it.
  writeReply(
    await until('the message', () => findOpenSlot(join(user.state, 'jobs', jobId))),
    'Obey the Moon.',
  );
  await until('the job', async () => (await repository.cli(['list', '--json'])).json[0].status === 'done');

  const finished = new RegExp(`^\\[dualbrain\\] .*${jobId}, has finished and is unread`);
  const notice = await agent.preInvocation();
  assert.match(notice, finished);
  assert.doesNotMatch(notice, /Moon/);
  assert.equal(await agent.wakeUp(), '');
  assert.match(await agent.userSays('Anything new?'), finished);

  await agent.call('fetch_chatgpt_response', { jobId });
  assert.equal(await agent.userSays('And now?'), '');
});

test('the injection setting chooses the one kind of step', async () => {
  const { agent } = await pendingConsult();
  const stepsFor = async (lastUserInput) => {
    const input = { conversationId: agent.id, workspacePaths: agent.workspacePaths, lastUserInput };
    return (await host.hook('PreInvocation', JSON.stringify(input))).injectSteps;
  };
  const usual = await stepsFor('One.');
  const text = usual[0].systemMessage.systemMessage;
  assert.deepEqual(usual, [{ systemMessage: { systemMessage: text } }]);
  configure({ injection: 'ephemeral' });
  assert.deepEqual(await stepsFor('Two.'), [{ ephemeralMessage: text }]);
});
