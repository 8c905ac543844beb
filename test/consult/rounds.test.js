import assert from 'node:assert/strict';
import test from 'node:test';
import { requestTags, sharedWorld, verdictOf } from '../support/shared-world.js';
import { fakeToken, roundingTide, tidepool } from '../support/tidepool.js';
import { kill } from '../support/user.js';
import { gate, until } from '../support/wait.js';

const start = await sharedWorld();
const read = (path, range) => ({ type: 'read_file', path, ...range });
const numberedLines = (count) =>
  Array.from({ length: count }, (_, index) => `export const value${index + 1} = ${index};\n`).join('');

test('requests are served under the policy, after the call timed out and the worker died', async () => {
  const thinking = gate();
  const asks = ({ text }) => [
    thinking,
    requestTags(
      read('.env'),
      read('../x'),
      read('src/report.js'),
      read('src/client.js', { startLine: '2', endLine: 2 }),
      { type: 'search', query: 'toMinutes(0)' },
      { type: 'search', query: fakeToken.slice(0, 12) },
      { type: 'git_diff', offset: 0, file: 'src/tide.js' },
      { type: 'command_output', id: /^.*npm test.*$/m.exec(text)[0].match(/\b[0-9a-f]{8}\b/)[0] },
      { type: 'shell', command: 'ls' },
    ),
    '\n<EVIDENCE_REQUEST>please</EVIDENCE_REQUEST>',
  ];
  const files = {
    ...tidepool,
    '.gitignore': '.env\n',
    '.env': 'HIDDEN=lantern\n',
    '../x': 'outside lantern',
    'src/client.js': `// one\nconnect('${fakeToken}');\n// three\n`,
  };
  const { agent, review, sent, user } = await start({ files, replies: [asks, 'Sound.\n[APPROVED]'] });
  agent.writeFile('src/tide.js', roundingTide);
  await agent.runCommand('npm test');
  const { text, fields } = await review({ timeout: 0 });
  assert.match(text, /IN_PROGRESS/);
  await until(
    'the chat',
    async () => (await agent.call('fetch_chatgpt_response', { timeout: 0 })).fields.conversationUrl,
  );
  kill(user.processes().find(({ command }) => command.includes(fields.jobId)).pid);
  thinking.open();

  assert.equal(verdictOf(await agent.call('fetch_chatgpt_response')), 'APPROVED');
  assert.deepEqual(
    sent.map(({ conversationId }) => conversationId),
    [sent[0].conversationId, sent[0].conversationId],
  );
  const answers = sent[1].text.split(/^## /m).slice(1);
  const expected = [
    /Refused.*\.env/,
    /Refused.*outside/,
    /3: export const report/,
    /```\n2: connect\('\[REDACTED.*\n```/,
    /test\/tide.test.js:6:/,
    /No match/,
    /\+ {2}return Math.round/,
    /# pass 2|ℹ pass 2/,
    /malformed/,
    /malformed/,
  ];
  assert.equal(answers.length, expected.length);
  for (const [index, pattern] of expected.entries()) assert.match(answers[index], pattern);
  assert.doesNotMatch(sent[1].text, /lantern/);

  const { json: shown } = await user.cli(['show', fields.jobId, '--json']);
  assert.deepEqual(
    shown.messages.map((message) => message.text),
    sent.map((message) => message.text),
  );
});

test('a model that never stops asking is told to conclude', async () => {
  const { agent, sent } = await start({
    settings: { rounds: 2 },
    replies: [`So far so good.\n${requestTags(read('src/tide.js'))}`],
  });
  const { text } = await agent.call('ask_chatgpt', { prompt: 'Is it right?' });
  assert.match(text, /^\[STATUS: DONE\][^]*\n\nSo far so good\.\s*$/);
  assert.deepEqual(
    sent.map((message) => [
      message.text.includes('1: export function'),
      message.text.includes('give your conclusion'),
    ]),
    [
      [false, false],
      [true, false],
      [true, true],
      [false, true],
    ],
  );
});

test('rounds keep to their byte budget, and say how to get the rest', async () => {
  const replies = [requestTags(read('big.js'), read('src/tide.js')), requestTags(read('big.js')), 'Enough.'];
  const { agent, sent } = await start({
    files: { ...tidepool, 'big.js': numberedLines(2_000) },
    settings: { roundBytes: 10_000 },
    replies,
  });
  await agent.call('ask_chatgpt', { prompt: 'Plan it.', mode: 'plan' });
  assert.ok(Buffer.byteLength(sent[1].text + sent[2].text) <= 10_000);
  const [, last, next] = /(\d+): .*\n```\n\nCut short.* startLine (\d+)/.exec(sent[1].text);
  assert.equal(Number(next), Number(last) + 1);
  assert.match(sent[1].text, /Math.floor/);
  assert.match(sent[2].text, /give your conclusion/);
});

test('derive sends no code, and serves no request', async () => {
  const { agent, sent } = await start({ replies: [requestTags(read('src/tide.js'))] });
  const { fields } = await agent.call('ask_chatgpt', {
    prompt: 'Derive it.',
    mode: 'derive',
    files: ['src/tide.js'],
    gitDiff: true,
  });
  assert.match(fields.warning, /no code/);
  assert.equal(sent.length, 1);
  assert.doesNotMatch(sent[0].text, /toMinutes|EVIDENCE_REQUEST/);
});

test('a change beyond one packet goes in several, and the verdict is asked for last', async () => {
  const { agent, review, sent } = await start({
    settings: { packetBytes: 16_384 },
    replies: [({ text }) => (text.includes('## Your task') ? '[APPROVED]' : 'OK')],
  });
  agent.writeFile('src/big.js', numberedLines(1_000));
  await agent.runCommand('npm test');
  assert.equal(verdictOf(await review()), 'APPROVED');
  assert.ok(sent.length >= 3);
  assert.equal(new Set(sent.map(({ conversationId }) => conversationId)).size, 1);
  assert.ok(sent.every(({ text }) => Buffer.byteLength(text) <= 16_384));
  assert.equal(sent.flatMap(({ text }) => text.match(/\+export const value/g) ?? []).length, 1_000);
  assert.equal(
    sent.findIndex(({ text }) => text.includes('## Your task')),
    sent.length - 1,
  );
});

test('an answer stands when the follow-up question meets a usage limit', async (t) => {
  const lastBeforeLimit = () => {
    site.behave('usage-limit');
    return 'Halves go up, which is wrong.';
  };
  const { agent, review, site } = await start({ replies: [lastBeforeLimit] });
  t.after(() => site.behave());
  agent.writeFile('src/tide.js', roundingTide);
  const result = await review();
  assert.equal(verdictOf(result), 'INCONCLUSIVE');
  assert.match(result.text, /warning: A follow-up question got no answer[^]*Halves go up/);
});
