// Which pictures may leave. contract.test.js shows that they arrive through each back end.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test, { after, beforeEach } from 'node:test';
import { readPicture } from '../../src/workspace/pictures.ts';
import { Antigravity } from '../support/antigravity.js';
import { startEndpoint } from '../support/endpoint.js';
import { png } from '../support/picture.js';
import { requestTags } from '../support/shared-world.js';
import { newUser, writeFiles } from '../support/user.js';

const server = await startEndpoint({ after });
const user = await newUser({ after });
const jpeg = Buffer.from('ffd8ffe000104a464946000101', 'hex');
const repository = user.repository({
  'shot.png': png,
  'app/[id]/Photo (1).PNG': jpeg,
  'icon.webp': Buffer.from('RIFF\x10\0\0\0WEBPVP8 '),
  'private/plan.png': png,
  'fake.png': 'PASSWORD=north-quay\n',
  '.brainignore': 'private/\n',
});
const configure = (changes) =>
  user.configure({
    backends: ['local', 'agy'],
    notify: false,
    images: true,
    endpoints: { local: server.settings },
    ...changes,
  });
const cli = async (...args) => (await repository.cli([...args, '--json'])).json;
const picturesSent = () => JSON.stringify(server.requests.at(-1).body).match(/data:image\/\w+/g) ?? [];

beforeEach(() => {
  Object.assign(server, { requests: [], reply: () => 'Seen.' });
  configure();
});

test('with pictures off, or a back end that takes none, the refusal says why and what to do', async () => {
  assert.match(
    (await cli('Look.', '--via', 'agy', '--attach', 'shot.png')).error.message,
    /agy cannot be sent/,
  );
  configure({ images: undefined });
  const { error } = await cli('Look.', '--attach', 'shot.png');
  assert.match(`${error.message} ${error.next}`, /cannot be redacted.*dualbrain config set images true/);
  assert.deepEqual(server.requests, []);
});

test('named pictures go once each, by their true type, and --dry-run and show list them', async () => {
  const question = [
    'Look.',
    '--new',
    '--attach',
    'shot.png',
    './shot.png',
    'app/[id]/Photo (1).PNG',
    'icon.webp',
  ];
  assert.match(
    (await repository.cli([...question, '--dry-run'])).stderr,
    /picture: shot\.png \(image\/png, 70 B/,
  );
  const { jobId } = await cli(...question);
  assert.deepEqual(picturesSent(), ['data:image/png', 'data:image/jpeg', 'data:image/webp']);
  assert.equal((await repository.cli(['show', jobId])).stdout.match(/^picture: /gm).length, 3);
});

test('a picture that a glob or a folder takes in, or that the model requests, is not sent', async () => {
  const replies = [requestTags({ type: 'read_file', path: 'shot.png' }), 'Done.'];
  server.reply = () => replies.shift();
  assert.equal((await cli('Look.', '--new', '--attach', 's*.png', 'app')).text, 'Done.');
  assert.deepEqual([server.requests.length, picturesSent()], [2, []]);
});

test('the file policy and the size limit hold for pictures', () => {
  const pad = (mebibytes) => Buffer.concat([png, Buffer.alloc(mebibytes * 2 ** 20)]);
  repository.write({ 'large.png': pad(5), 'huge.png': pad(9), 'empty.png': '' });
  writeFiles(user.home, { 'outside.png': png });
  symlinkSync(join(user.home, 'outside.png'), join(repository.path, 'link.png'));
  for (const [path, code, message] of [
    ['private/plan.png', 'file-refused', /brainignore/],
    ['../../outside.png', 'file-refused', /outside the workspace/],
    ['link.png', 'file-refused', /outside the workspace/],
    ['fake.png', 'file-refused', /not PNG, JPEG or WebP/],
    ['empty.png', 'file-refused', /not PNG, JPEG or WebP/],
    ['none.png', 'file-missing', /no file/],
    ['large.png', 'over-limit', /5 MiB/],
    ['huge.png', 'over-limit', /5 MiB/],
  ]) {
    assert.throws(
      () => readPicture({ root: repository.path, folder: repository.path }, path),
      { code, message },
      path,
    );
  }
});

test('an agent may name the host’s screenshots of its own conversation, and not another’s', async (t) => {
  const host = new Antigravity(t, user);
  const [agent, other] = [host.conversation([repository.path]), host.conversation([repository.path])];
  await agent.userSays('Check the page.');
  for (const { brain } of [agent, other]) writeFiles(brain, { 'page.png': png });
  const look = ({ brain }) =>
    agent.call('ask_chatgpt', { prompt: 'Is it right?', files: [join(brain, 'page.png')] });
  assert.match((await look(other)).text, /outside the workspace/);
  await look(agent);
  assert.deepEqual([server.requests.length, picturesSent()], [1, ['data:image/png']]);
});
