import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inTab, tabsOf } from '../../support/chrome.js';
import { png } from '../../support/picture.js';
import { assertAnswered, assertEnded, sharedWorld } from './world.js';

const { user, site, scenario, ask, sent, cancel } = await sharedWorld();

const AWKWARD = [
  '# Not a heading, `not_code`, *not* [a](link) &amp; <b>not bold</b> \\n',
  '',
  '',
  '    four spaces, then two at the end  ',
  '\t\ttabs, a\u00a0no-break\u00a0\u00a0space, \u200b\u2028\ufeff\f, 潮 👩‍💻 e\u0301',
  '- 1. > ``` </span><br>',
].join('\n');
const lines = (count) =>
  Array.from(
    { length: count },
    (_, line) => `${' '.repeat(line % 9)}const a_${line} = b < 1 && "#";${'\n'.repeat(line % 7 === 0)}`,
  ).join('\n');

const logged = ({ jobId }) => readFileSync(join(user.state, 'jobs', jobId, 'message-0.txt'), 'utf8');
const effortSent = () => site.turns.at(-1).request.thinking_effort;

for (const behaviours of [
  ['cold-start', 'hidden-page', 'chinese', 'writing-block'],
  ['classic', 'cold-start', 'chinese'],
]) {
  scenario(
    `code arrives unaltered, in a new chat and its follow-up (${behaviours.join(', ')})`,
    behaviours,
    async () => {
      const loads = site.loads.length;
      const small = await ask(['--new'], { prompt: `${AWKWARD}\n${behaviours[0]}` });
      const large = await ask([], { prompt: `${lines(2_500)}\n${behaviours[0]}` });
      assertAnswered(small);
      assertAnswered(large);
      const [first, second] = sent();
      assert.deepEqual([first.text, second.text], [logged(small), logged(large)]);
      assert.ok(first.text.includes(AWKWARD) && second.text.includes(lines(2_500)));
      assert.equal(second.conversationId, first.conversationId);
      assert.equal(site.loads.length, loads + 1);
    },
  );
}

scenario('a URL is sent in a form that the composer leaves alone, as the dry run shows', [], async () => {
  const prompt = 'See https://example.com/a_b and\r\n  `this`';
  const dryRun = await ask(['--new', '--dry-run'], { prompt });
  assertAnswered(await ask(['--new'], { prompt }));
  assert.deepEqual([sent()[0].text], dryRun.messages);
  assert.match(sent()[0].text, /https\[:\]\/\/example\.com\/a_b and\n {2}`this`[^]*read it as a plain colon/);
});

scenario(
  'a message that the composer alters anyway brings a warning, and its answer',
  ['always-escapes'],
  async () => {
    assertAnswered(await ask(), 'Hello.', [/altered the message, first at line 1 /]);
  },
);

scenario('a paste that turns into an attachment is put back as text', ['paste-becomes-file'], async () => {
  const job = await ask(['--new'], { prompt: lines(600) });
  assertAnswered(job);
  assert.equal(sent()[0].text, logged(job));
  assert.deepEqual(site.turns.at(-1).request.messages[0].metadata.attachments, []);
});

scenario(
  'a message that turns into an attachment as it is sent brings a warning',
  ['file-at-send'],
  async () => {
    assertAnswered(await ask(['--new'], { prompt: lines(601) }), 'Hello.', [/as an attached file/]);
  },
);

for (const [behaviour, more] of [
  ['leftover-draft', [/1 attachment, removed/]],
  ['late-draft', []],
]) {
  scenario(`the user’s draft is saved and reported, never sent (${behaviour})`, [behaviour], async () => {
    const job = await ask();
    assertAnswered(job, 'Hello.', [/unsent draft/, ...more]);
    const saved = readFileSync(/saved in (.*)\.$/.exec(job.warnings[0])[1].replace(/^~/, user.home), 'utf8');
    assert.equal(saved.trim(), 'Dear landlord,\n\nthe boiler is still broken.');
    assert.doesNotMatch(JSON.stringify(site.turns.at(-1).request), /landlord|lease\.pdf/);
  });
}

scenario('a dialog is reported and not clicked, and our draft is not left behind', ['dialog'], async () => {
  const job = await ask();
  assertEnded(job, 'held', 'page-not-ready', /updated our terms/);
  const [tab] = await tabsOf(user);
  assert.equal(await inTab(user, tab, `localStorage['draft:/']`), '');
  assert.deepEqual(sent(), []);
  await cancel(job);
});

for (const layout of [[], ['classic']]) {
  scenario(
    `Work mode is left and the effort picked, though both controls mount late (${layout[0] ?? 'shell'})`,
    [...layout, 'work-mode', 'late-controls', 'chinese'],
    async () => {
      if (layout.length > 0) user.configure({ effort: 'extra-high' });
      assertAnswered(await ask());
      assert.equal(effortSent(), layout.length > 0 ? 'max' : 'standard');
    },
  );
}

scenario('nothing is sent while the page stays in Work mode', ['work-mode', 'stuck-in-work'], async () => {
  assertEnded(await ask(), 'held', 'page-not-ready', /Work mode/);
  assert.deepEqual(sent(), []);
});

scenario('a lower effort is picked', [], async () => {
  user.configure({ effort: 'instant' });
  assertAnswered(await ask());
  assert.equal(effortSent(), 'none');
});

for (const [behaviour, why] of [
  ['locked-steps', /locked/],
  ['no-picker', /picker was not found/],
]) {
  scenario(`an effort that cannot be picked warns and never blocks (${behaviour})`, [behaviour], async () => {
    user.configure({ effort: 'pro' });
    assertAnswered(await ask(), 'Hello.', [why]);
  });
}

scenario('a model that the picker lacks or has locked is refused, and no turn is spent', [], async () => {
  assertEnded(
    await ask(['--new', '--model', 'gpt-4']),
    'failed',
    'usage',
    /it offers GPT-6 Thinking, GPT-5\.5/,
  );
  assertEnded(await ask(['--new', '--model', 'gpt-6-pro']), 'failed', 'usage', /locked/);
  assert.match((await ask(['--effort', 'max'])).error.next, /instant, medium, high, extra-high, pro/);
  assert.deepEqual(sent(), []);
});

scenario(
  'Send waits for an upload whose busy mark is late, and never goes without the picture',
  ['slow-upload'],
  async () => {
    user.configure({ images: true, notify: false });
    const repository = user.repository({ 'shot.png': png });
    const look = async (prompt) =>
      (await repository.cli([prompt, '--new', '--attach', 'shot.png', '--json'])).json;
    assertAnswered(await look('What is this?'));
    assert.deepEqual(site.turns.at(-1).request.messages[0].metadata.attachments, [
      { name: 'picture-1(1).png' },
    ]);

    site.behave('upload-limit');
    const job = await look('And this?');
    assertEnded(job, 'held', 'page-not-ready', /took 0 of 1 picture/);
    assert.equal(sent().length, 1);
    await cancel(job);
  },
);

scenario('an account with no Chat/Work switch can send', ['no-mode-switch'], async () => {
  assertAnswered(await ask());
});
