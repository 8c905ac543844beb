// A real llama-server with SmolLM2-135M-Instruct. A model this small shows that the protocol works, and no more:
// it cannot review code.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { after } from 'node:test';
import { countFewestTokens, getContextBytes } from '../../../src/backends/endpoint/context.ts';
import { png } from '../../support/picture.js';
import { newUser, projectRoot } from '../../support/user.js';
import { until } from '../../support/wait.js';

const KEY = 'made-up-key';
const CONTEXT = 4_096;
const tools = process.env.TEST_TOOLS;

async function startServer(t, ...extraFlags) {
  const flags = `--alias smollm2 --host 127.0.0.1 --port 0 --ctx-size ${CONTEXT} --parallel 1 --threads 1 --temp 0 --api-key ${KEY}`;
  const model = ['--model', join(tools, 'smollm2/model.gguf')];
  const server = spawn(join(tools, 'llama/bin/llama-server'), [...model, ...flags.split(' '), ...extraFlags]);
  t.after(() => server.kill('SIGKILL'));
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (bytes) => (log += bytes));
  return until('the server to listen', () => {
    assert.equal(server.exitCode, null, log);
    return /listening on (http:\S+)/.exec(log)?.[1];
  });
}

// Left to itself the model rarely stops, so the server holds it to one sentence.
const url = await startServer({ after }, '--grammar', 'root ::= [a-zA-Z ,]{1,60} "."');

const user = await newUser({ after }, { env: { LLAMA_KEY: KEY } });
const repository = user.repository({ 'shot.png': png });
const cli = async (args, options) => (await repository.cli([...args, '--json'], options)).json;
const set = async (...words) => assert.equal((await user.cli(['config', 'set', ...words])).code, 0);
await set('endpoints.llama.url', url);
await set('endpoints.llama.model', 'smollm2');
await set('endpoints.llama.keyVariable', 'LLAMA_KEY');
await set('backends', 'llama');
await set('notify', 'false');

const source = ['src/jobs/chat.ts', 'src/jobs/run.ts', 'src/backends/endpoint/backend.ts', 'docs/backends.md']
  .map((path) => readFileSync(join(projectRoot, path), 'utf8'))
  .join('\n');

test('doctor finds the model and its context size, and a live call is answered', async () => {
  const checks = Object.fromEntries(
    (await cli(['doctor', '--live'])).checks.map((check) => [check.name, check]),
  );
  assert.match(checks['Endpoint llama'].detail, /smollm2 at .*context of 4096 tokens/);
  assert.match(checks['Live call to llama'].detail, /^smollm2 answered/);
});

test('a wrong key holds the job, and the right one gets the model’s answer', async (t) => {
  const question = ['What is the capital of France? Answer in one word.', '--new'];
  const { jobId, status, error } = await cli(question, { env: { LLAMA_KEY: 'wrong' } });
  assert.deepEqual([status, error.code], ['held', 'signed-out']);
  await cli(['replay', jobId]);
  const { text, model, usage, warnings } = await cli(['fetch', jobId]);
  assert.ok(text.length > 0 && usage.inputTokens > 50 && usage.outputTokens > 0, text);
  t.diagnostic(text);
  assert.deepEqual([model, warnings], ['smollm2', []]);
});

test('an answer that reaches the output limit is a failure', async (t) => {
  const limited = await startServer(t, '--n-predict', '3', '--ignore-eos');
  await set(
    'endpoints.limited',
    JSON.stringify({ url: limited, model: 'smollm2', keyVariable: 'LLAMA_KEY' }),
  );
  await set('backends', 'llama', 'limited');
  const { error, text } = await cli(['Why are there tides?', '--via', 'limited']);
  assert.deepEqual([error?.code, text], ['reply-failed', '']);
  assert.match(error.message, /length limit/);
});

test('a prompt past the context is refused by the server, or unsent once the size is set', async () => {
  const ask = () => cli(['-', '--new'], { input: source.repeat(2) });
  const { error } = await ask();
  assert.equal(error.code, 'too-long');
  assert.match(error.next, /contextTokens/);
  await set('endpoints.llama.contextTokens', String(CONTEXT));
  assert.equal((await ask()).error.code, 'over-limit');
});

test('a model that cannot see gives no answer about a picture', async () => {
  await set('images', 'true');
  const { status, error } = await cli(['What is this?', '--new', '--attach', 'shot.png']);
  assert.equal(status, 'failed');
  assert.match(error.message, /image input is not supported/);
});

test('the estimates of size lie on their safe sides of the real tokenizer’s count', async () => {
  const size = getContextBytes(CONTEXT);
  for (let start = 0; start + size < source.length; start += size) {
    const content = source.slice(start, start + size);
    const request = {
      method: 'POST',
      headers: { authorization: `Bearer ${KEY}` },
      body: JSON.stringify({ content }),
    };
    const { tokens } = await (await fetch(`${url}/tokenize`, request)).json();
    assert.ok(countFewestTokens(content) < tokens.length && tokens.length < CONTEXT, String(tokens.length));
  }
});
