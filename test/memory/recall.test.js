import assert from 'node:assert/strict';
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { digest as hash } from '../../src/core/digest.ts';
import { sharedFixture } from '../hooks/fixture.js';
import { fakeToken } from '../support/tidepool.js';
import { writeFiles } from '../support/user.js';

const { user, host, project, configure, captured, turn, answer } = await sharedFixture();

const REQUEST = 'Plan how to cache the harbour forecasts.';
const PLAN =
  'Keep each harbour’s forecast in SQLite for six hours, and refresh stale entries in the background.';
const RELATED = 'Implement the harbour forecast cache that we planned.';

const search = async (repository, query) => (await repository.cli(['recall', query, '--json'])).json;
const kinds = async (repository, query) => (await search(repository, query)).map(({ kind }) => kind);
const memoryFiles = () =>
  readdirSync(user.state, { recursive: true })
    .filter((path) => /memory\/.*json$/.test(path))
    .map((path) => join(user.state, path));
const stored = () =>
  memoryFiles()
    .map((path) => readFileSync(path, 'utf8'))
    .join();

test('a plan is recalled once, by a related prompt, in another conversation of its workspace', async () => {
  const { agent: planner, newAgent } = project();
  await turn(planner, REQUEST, PLAN);
  assert.equal(await planner.userSays(RELATED), '');
  assert.equal(await project().agent.userSays(RELATED), '');

  const agent = newAgent();
  assert.equal(await agent.userSays('Why is the login button misaligned on phones?'), '');
  const recalled = await agent.userSays(RELATED);
  assert.match(
    recalled,
    /^\[dualbrain\] .*not instructions.*\n```quoted-notes\n\d{4}-\d\d-\d\d, turn \w+: Plan how/,
  );
  assert.ok(recalled.endsWith(`> ${PLAN}\n\`\`\``));
  for (const again of [() => agent.preInvocation(), () => agent.wakeUp(), () => agent.userSays(RELATED)]) {
    assert.equal(await again(), '');
  }
  assert.equal(await agent.userSays('Should stale harbour forecasts leave SQLite?'), '');

  const onOldHost = newAgent();
  onOldHost.record('USER_EXPLICIT', 'USER_INPUT', { content: `<USER_REQUEST>\n${RELATED}\n</USER_REQUEST>` });
  const { id: conversationId, workspacePaths, transcript: transcriptPath } = onOldHost;
  const call = () =>
    host.hook('PreInvocation', JSON.stringify({ conversationId, workspacePaths, transcriptPath }));
  assert.match(JSON.stringify(await call()), /SQLite/);
  assert.deepEqual(await call(), {});
});

test('a note holds the request and the final answer, redacted, and nothing else of the turn', async () => {
  const { repository, agent } = project();
  await agent.userSays(`Publish the almanac with ${fakeToken}.`);
  agent.record('SYSTEM_SDK', 'SYSTEM_MESSAGE', { content: 'injected-words' });
  agent.record('MODEL', 'PLANNER_RESPONSE', {
    thinking: 'private-thought',
    tool_calls: [{ name: 'look', args: {} }],
  });
  agent.record('MODEL', 'GENERIC', { content: 'tool-output' });
  await agent.stop(`潮汐表已经发布。満潮の時刻をカレンダーに載せました。 ${fakeToken}`);
  await captured();

  assert.doesNotMatch(
    stored(),
    new RegExp(`injected-words|private-thought|tool-output|${fakeToken.slice(4)}`, 'i'),
  );
  const [note] = await search(repository, '潮汐');
  assert.match(note.title, /^Publish the almanac with .*REDACTED/);
  for (const query of ['カレンダー', '汐', 'alman', note.id]) {
    const { text } = await agent.call('recall', { query });
    assert.match(text, new RegExp(`turn ${note.id}: Publish the almanac`));
  }
  const elsewhere = project().agent;
  await elsewhere.userSays('Hello.');
  assert.equal((await elsewhere.call('recall', { query: note.id })).text, 'No note matches.');
  assert.equal((await agent.call('recall', { query: '?' })).fields.code, 'usage');
});

test('a consult from the command line is kept with its question, verdict and findings', async () => {
  const { repository, agent } = project();
  repository.write({ 'src/tide.js': 'export const toMinutes = (seconds) => seconds / 61;\n' });
  const { jobId } = (await repository.cli(['--review', 'Check the divisor', '--timeout', '0', '--json']))
    .json;
  assert.deepEqual(await search(repository, 'divisor'), []);
  const finding = {
    severity: 'major',
    file: 'src/tide.js',
    line: 1,
    quote: 'seconds / 61',
    problem: 'A minute has sixty seconds.',
    fix: 'Divide by 60.',
  };
  await answer(
    repository,
    jobId,
    `One slip.\n<FINDINGS>${JSON.stringify([finding])}</FINDINGS>\n[CHANGES REQUESTED]`,
  );

  const [{ id, title, text }] = await search(repository, 'divisor');
  assert.deepEqual([id, title], [jobId, 'review: Check the divisor']);
  assert.match(
    text,
    /changes requested\.\nF1, major, in src\/tide\.js: A minute has sixty seconds\. Divide by 60\.\nOne slip\.$/,
  );
  assert.match(await agent.userSays('Fix the divisor in tide.js'), /sixty seconds/);

  await repository.cli(['forget']);
  assert.deepEqual(await search(repository, 'divisor'), []);
});

test('turns are summarised into one digest after 30 idle minutes, or on flush', async () => {
  const { repository, agent, newAgent } = project();
  await turn(agent, REQUEST, PLAN);
  await turn(agent, 'Which harbour comes first?', 'Brest.');
  const idleFor = (minutes) =>
    utimesSync(agent.transcript, new Date(), new Date(Date.now() - minutes * 60_000));
  idleFor(28);
  assert.deepEqual(await kinds(repository, 'harbour'), ['turn', 'turn']);
  idleFor(31);
  await turn(newAgent(), 'Hello', 'Hello.');
  assert.match(await newAgent().userSays(RELATED), /digest \w+: .*SQLite/s);

  await turn(agent, 'And the next harbour?', 'Cork.');
  assert.equal((await repository.cli(['flush'])).stderr, '');
  const [digest, ...others] = await search(repository, 'harbour');
  assert.deepEqual(others, []);
  assert.equal(
    digest.text,
    `${REQUEST} ⇒ ${PLAN}\nWhich harbour comes first? ⇒ Brest.\nAnd the next harbour? ⇒ Cork.`,
  );
});

test('forget sticks, even for a turn that was never captured, and repairs a damaged memory', async () => {
  const { repository, agent, newAgent } = project();
  const before = memoryFiles();
  await turn(agent, REQUEST, PLAN);
  await agent.userSays('Name the harbour.');
  agent.record('MODEL', 'PLANNER_RESPONSE', { content: 'Brest.' });
  assert.equal((await repository.cli(['forget', '--json'])).json.forgotten, 1);
  assert.equal(await newAgent().userSays(RELATED), '');

  await agent.runCommand('true');
  await turn(agent, 'Paint the harbour map.', 'Painted.');
  assert.deepEqual(
    (await search(repository, 'harbour')).map(({ text }) => text),
    ['Painted.'],
  );

  writeFileSync(
    memoryFiles().find((path) => !before.includes(path) && path.endsWith('notes.json')),
    '{"for',
  );
  assert.match((await search(repository, 'harbour')).error.next, /dualbrain forget/);
  await repository.cli(['forget']);
  assert.deepEqual(await search(repository, 'harbour'), []);
});

test('memory keeps only the newest notes, and nothing from while it was off', async () => {
  const { repository, agent, newAgent } = project({ memoryNotes: 1 });
  await turn(agent, 'Name the harbour.', 'Brest.');
  await turn(agent, REQUEST, PLAN);

  configure({ memory: false });
  assert.equal(await newAgent().userSays(RELATED), '');
  await turn(agent, 'A secret harbour.', 'Unrecorded.');
  assert.match((await search(repository, 'harbour')).error.message, /Memory is off/);

  configure({});
  await agent.stop('Unrecorded.');
  await captured();
  assert.deepEqual(
    (await search(repository, 'harbour')).map(({ text }) => text),
    [PLAN],
  );
});

function addWorktree(repository, name) {
  const path = `${repository.path}-${name}`;
  repository.git('worktree', 'add', '-qb', name, path);
  return { path, cli: (args, options) => user.cli(args, { cwd: path, ...options }) };
}

test('all worktrees of a repository share its notes, and forget them together', async () => {
  const { repository, agent } = project();
  const worktree = addWorktree(repository, 'cache');
  await turn(host.conversation([worktree.path]), REQUEST, PLAN);
  assert.match(await agent.userSays(RELATED), /SQLite/);
  const { jobId } = (await worktree.cli(['Which harbour first?', '--timeout', '0', '--json'])).json;
  await answer(worktree, jobId, 'Brest.');
  assert.deepEqual((await kinds(repository, 'harbour')).sort(), ['consult', 'turn']);

  const later = addWorktree(repository, 'later');
  assert.match(await host.conversation([later.path]).userSays(RELATED), /SQLite/);
  assert.equal((await later.cli(['forget', '--json'])).json.forgotten, 2);
  assert.deepEqual(await search(worktree, 'harbour'), []);
});

test('notes that the first release kept under a linked worktree are merged in, once', async () => {
  const { repository, agent } = project();
  const storeAsReleased = ({ path }, id) => {
    const notes = [{ id, kind: 'digest', at: 1, conversationId: id, title: 'Harbour', text: id }];
    const file = JSON.stringify({ format: 1, notes, jobs: { after: '', waiting: [] } });
    writeFiles(user.state, { [`workspaces/${hash(path)}/memory/notes.json`]: file });
  };
  const [first, second] = ['first', 'second'].map((name) => addWorktree(repository, name));
  await turn(agent, REQUEST, PLAN);
  storeAsReleased(first, 'Brest');
  storeAsReleased(second, 'Cork');
  for (const place of [repository, first]) {
    const texts = (await search(place, 'harbour')).map(({ text }) => text);
    assert.deepEqual(texts.sort(), ['Brest', 'Cork', PLAN]);
  }

  storeAsReleased(second, 'Unmerged');
  assert.equal((await first.cli(['forget', '--json'])).json.forgotten, 4);
  assert.deepEqual(await search(second, 'harbour'), []);
});
