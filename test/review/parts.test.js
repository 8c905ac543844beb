// Reviews that take several chats: a change in parts, and a panel. FAULT_ROUNDS and FAULT_SEED vary the fault test.
import assert from 'node:assert/strict';
import test, { after } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { pack } from '../../src/consult/packet/pack.ts';
import { splitChange } from '../../src/review/split.ts';
import { numberPatch } from '../../src/workspace/diff/patch-lines.ts';
import { getContentText, startEndpoint } from '../support/endpoint.js';
import { findingsTag } from '../support/shared-world.js';
import { roundingTide, tidepool } from '../support/tidepool.js';
import { kill, newUser } from '../support/user.js';
import { gate, until } from '../support/wait.js';

const user = await newUser({ after });
const servers = { north: await startEndpoint({ after }), south: await startEndpoint({ after }) };
const SERVER_ERROR = { text: 'Cut o', finish: 'length' };
let projects = 0;

const makeSource = (name, lines = 330) =>
  Array.from({ length: lines }, (_, at) => `export const ${name}${at} = ${(at * 7919) % 1000};\n`).join('');
const LARGE = Object.fromEntries(
  ['ebb', 'flood', 'slack'].map((name) => [`src/${name}.js`, makeSource(name)]),
);

/** `model(name, message)` answers for both servers. */
function start(model, settings) {
  const repository = user.repository(tidepool, `project-${++projects}`);
  const sent = [];
  for (const [name, server] of Object.entries(servers)) {
    server.reply = ({ messages }) => {
      sent.push({ name, text: getContentText(messages.at(-1).content) });
      return model(name, sent.at(-1).text);
    };
  }
  const endpoint = ({ settings: own }) => ({ ...own, contextTokens: 100_000, concurrency: 4 });
  user.configure({
    backends: ['north', 'south', 'manual'],
    endpoints: { north: endpoint(servers.north), south: endpoint(servers.south) },
    changeBytes: 24_000,
    notify: false,
    workspaces: { [repository.path]: { requireTests: false } },
    ...settings,
  });
  const cli = async (args, input) => (await repository.cli([...args, '--json'], { input })).json;
  return { write: repository.write, cli, sent };
}

const isAbout = (text, name) => text.includes(`+export const ${name}0 `);

test('a large change is reviewed in parts side by side, and a part that fails is asked again alone', async () => {
  const allSent = gate();
  let isFloodDown = true;
  const { write, cli, sent } = start(async (_, text) => {
    if (sent.length === 3) allSent.open();
    await allSent;
    return isFloodDown && isAbout(text, 'flood') ? SERVER_ERROR : '[APPROVED]';
  });
  write({ ...LARGE, 'test/slack.test.js': makeSource('slackCase', 3) });
  const { parts } = await cli(['--review', '--dry-run']);
  const files = [['src/ebb.js'], ['src/flood.js'], ['src/slack.js', 'test/slack.test.js']];
  assert.deepEqual(
    parts.map((part) => part.files),
    files,
  );

  const first = await cli(['--review']);
  assert.deepEqual(
    first.parts.map(({ status }) => status),
    ['done', 'failed', 'done'],
  );
  assert.deepEqual(
    [first.verdict, first.reasonDetails.map(({ code }) => code)],
    ['inconclusive', ['part-unanswered']],
  );
  assert.match(sent.find(({ text }) => isAbout(text, 'ebb')).text, /Part 1 of 3[^]*part 2: src\/flood.js/);

  isFloodDown = false;
  const second = await cli(['--review']);
  assert.deepEqual([second.jobId, second.verdict, sent.length], [first.jobId, 'approved', 4]);
  assert.ok(isAbout(sent[3].text, 'flood'));
  assert.equal((await cli(['list'])).length, 1);
  assert.equal((await cli(['--review'])).reused, true);
});

test('past maxParts a review is refused, with the largest files and --only', async () => {
  const { write, cli } = start(() => '[APPROVED]', { maxParts: 2 });
  write({ ...LARGE, 'src/flood.js': makeSource('flood', 400) });
  const { error } = await cli(['--review']);
  assert.match(
    `${error.code} ${error.message} ${error.next}`,
    /^over-limit .*files are src\/flood.js .*--only/,
  );
});

test('with the manual back end, `answer` walks through the parts, and one objection decides', async () => {
  const { write, cli } = start();
  write(LARGE);
  const { jobId } = await cli(['--review', '--via', 'manual', '--timeout', '0']);
  assert.match((await cli(['answer', jobId], '[APPROVED]')).next, /^For part 2 of 3: .*a new chat/);
  assert.match((await cli(['answer', jobId], '[CHANGES REQUESTED]')).next, /^For part 3 of 3: /);
  assert.equal((await cli(['answer', jobId], '[APPROVED]')).verdict, 'changes_requested');
});

test('a panel gives one result, in which a defect found twice is one finding that all must close', async () => {
  const halves = { severity: 'major', file: 'src/tide.js', quote: 'Math.round(seconds / 60)' };
  const unnamed = {
    severity: 'minor',
    file: 'src/tide.js',
    quote: 'export function toMinutes',
    problem: 'No comment.',
  };
  const replies = {
    north: `${findingsTag(unnamed, { ...halves, problem: 'Halves go up.' })}\n[CHANGES REQUESTED]`,
    south: `${findingsTag({ ...halves, severity: 'critical', problem: '90 s is 2 min.' })}\n[APPROVED]`,
  };
  const { write, cli, sent } = start((name) => replies[name], { panel: ['north', 'south'] });
  write({ 'src/tide.js': roundingTide });
  const { verdict, findings } = await cli(['--review']);
  assert.equal(verdict, 'changes_requested');
  assert.deepEqual(
    findings.map(({ id, severity, raisedBy }) => [id, severity, raisedBy]),
    [
      ['F1', 'critical', ['north', 'south']],
      ['F2', 'minor', ['north']],
    ],
  );
  assert.match(findings[0].problem, /90 s is 2 min[^]*Halves go up/);
  assert.equal(sent[0].text, sent[1].text);

  const withdrawal = `${findingsTag({ id: 'F1', status: 'withdrawn' })}\n[APPROVED]`;
  Object.assign(replies, { north: withdrawal, south: '[APPROVED]' });
  assert.equal((await cli(['--review', 'F1 is intended.'])).verdict, 'changes_requested');
  replies.south = SERVER_ERROR;
  const { jobId, parts, findings: stillOpen } = await cli(['--review', 'F1 really is intended.']);
  assert.equal(stillOpen[0].id, 'F1');
  replies.south = withdrawal;
  await cli(['replay', parts[1].jobId]);
  assert.deepEqual([(await cli(['fetch', jobId])).verdict, sent.length], ['approved', 7]);
});

test('a question to a panel gets the answers side by side, and can be cancelled as one', async () => {
  const { cli, sent } = start((name, text) => (text.includes('Slow?') ? gate() : `From the ${name}.`));
  const { text } = await cli(['Why two tides?', '--via', 'north,south']);
  assert.match(
    text,
    /^## north \(tide-7b\)\n\nFrom the north\.\n\n## south \(tide-7b\)\n\nFrom the south\.$/,
  );

  const { jobId } = await cli(['Slow?', '--via', 'north,south', '--timeout', '0']);
  await until('both questions', () => sent.length === 4);
  const { status, parts } = await cli(['cancel', jobId]);
  assert.deepEqual([status, ...parts.map((part) => part.status)], ['cancelled', 'cancelled', 'cancelled']);
});

test('killed workers cause no part to be sent twice, no wrong verdict and no orphan', async () => {
  const strike = fc.record({
    afterSends: fc.nat(3),
    wait: fc.noBias(fc.nat(300)),
    victims: fc.integer({ min: 1, max: 15 }),
  });
  const options = {
    seed: Number(process.env.FAULT_SEED ?? 5),
    numRuns: Number(process.env.FAULT_ROUNDS ?? 2),
  };
  for (const plan of fc.sample(strike, options)) {
    const about = JSON.stringify(plan);
    const { write, cli, sent } = start((_, text) =>
      delay(100, isAbout(text, 'flood') ? '[CHANGES REQUESTED]' : '[APPROVED]'),
    );
    write(LARGE);
    const { jobId } = await cli(['--review', '--timeout', '0']);
    await until('the sends', () => sent.length >= plan.afterSends);
    await delay(plan.wait);
    const workers = user.processes().filter(({ command }) => command.includes('job-worker'));
    for (const [index, { pid }] of workers.entries()) if (plan.victims & (1 << index)) kill(pid);

    const { verdict, parts } = await cli(['fetch', jobId]);
    for (const [index, name] of ['ebb', 'flood', 'slack'].entries()) {
      const sends = sent.filter(({ text }) => isAbout(text, name)).length;
      assert.ok(parts[index].status === 'done' ? sends === 1 : sends <= 1, about);
    }
    const isAnyAnswered = parts.some(({ status }) => status === 'done');
    const expected =
      parts[1].status === 'done' ? 'changes_requested' : isAnyAnswered ? 'inconclusive' : undefined;
    assert.equal(verdict, expected, about);
    await until(`every process to end after ${about}`, () => user.processes().length === 0);
  }
});

const toPatch = (path, lines) =>
  `diff --git a/${path} b/${path}\n@@ -1 +1 @@\n${lines.map((line) => `${line}\n`).join('')}`;

test('parts hold every line of a change once, under its own number, and none is over its room', () => {
  const line = fc
    .tuple(fc.constantFrom(' ', '+', '-'), fc.nat(60))
    .map(([sign, length]) => sign + 'x'.repeat(length));
  const change = fc.array(fc.array(line, { minLength: 1, maxLength: 150, size: 'max' }), {
    minLength: 1,
    maxLength: 6,
  });
  const listLines = (files) =>
    files
      .flatMap(({ path, patch }) =>
        numberPatch(patch)
          .split('\n')
          .filter((text) => !/^(diff|@@|$)/.test(text))
          .map((text) => `${path} ${text.trim()}`),
      )
      .sort((a, b) => a.localeCompare(b));
  const property = fc.property(change, (bodies) => {
    const files = bodies.map((lines, at) => ({ path: `f${at}.js`, patch: toPatch(`f${at}.js`, lines) }));
    const parts = splitChange(files, 2000, 100);
    assert.deepEqual(listLines(parts.flat()), listLines(files));
    for (const part of parts) assert.ok(part.map(({ patch }) => numberPatch(patch)).join('').length <= 2000);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a diff that goes on in the next message starts with its file’s name', () => {
  const text = ['a.js', 'src/b c.js'].map((path) => toPatch(path, Array(500).fill('+const a = 1;'))).join('');
  const messages = pack(
    'review',
    [{ title: 'The change', text, quoted: 'diff' }],
    6000,
    ({ length }) => length,
  );
  assert.deepEqual(
    messages.map((message) => /^## (.*)/m.exec(message)[1]),
    ['The change', 'The change (continued): a.js', 'The change (continued): src/b c.js'],
  );
});
