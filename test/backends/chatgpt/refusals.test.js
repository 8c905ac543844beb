import assert from 'node:assert/strict';
import { closeTabs, tabsOf } from '../../support/chrome.js';
import { assertAnswered, assertEnded, sharedWorld } from './world.js';

const { user, site, scenario, ask, fetch, cancel, sent } = await sharedWorld();

const refusals = [
  ['sign-in-page', 'held', 'signed-out', /dualbrain login/],
  ['challenge', 'held', 'challenge', /may never pass.*dualbrain login.*replay --via/],
  ['challenge-on-send', 'held', 'challenge', /may never pass.*dualbrain login.*replay --via/],
  ['ignored-click', 'held', 'page-not-ready', /ignored the press/],
  ['usage-limit', 'failed', 'usage-limit', /lifts in 2 h/],
  ['limit-before-send', 'failed', 'usage-limit', /until 2027-01-01/],
  ['too-long', 'failed', 'too-long', /new chat/],
];
for (const [behaviour, status, code, words] of refusals) {
  scenario(`${behaviour} ends as ${code}, with nothing sent and the window up`, [behaviour], async () => {
    const job = await ask();
    assertEnded(job, status, code, words);
    assert.deepEqual(sent(), []);
    assert.equal((await tabsOf(user)).length, 1);
    if (status === 'held') await cancel(job);
  });
}

scenario(
  'a message that the stream refuses as too large ends as too-long',
  ['too-long-in-stream'],
  async () => {
    assertEnded(await ask(), 'failed', 'too-long', /input_too_large/);
  },
);

scenario('a Send that is silently disabled by size ends as too-long', ['free-plan'], async () => {
  user.configure({ packetBytes: 200_000 });
  assertEnded(await ask(['--new'], { prompt: 'tide and time '.repeat(10_000) }), 'failed', 'too-long');
});

scenario('signed out, in a fresh page or an open one, a job is held and later sent once', [], async () => {
  assertAnswered(await ask());
  site.signedOut = true;
  const jobs = [await ask([]), await ask(['--new'])];
  for (const job of jobs) assertEnded(job, 'held', 'signed-out');
  site.signedOut = false;
  await user.cli(['replay']);
  for (const job of jobs) assertAnswered(await fetch(job));
  assert.equal(sent().length, 3);
});

scenario('a chat whose history is locked is not written to', ['classic', 'history-locked'], async () => {
  assertAnswered(await ask());
  await closeTabs(user);
  const reads = site.historyReads;
  assertEnded(await ask([]), 'failed', 'usage-limit', /too many requests/);
  assert.deepEqual([sent().length, site.historyReads], [1, reads + 1]);
});

scenario(
  'a detour through sign-in and a renewed token are waited out',
  ['sign-in-detour', 'expired-token'],
  async () => {
    assertAnswered(await ask());
    assert.equal(sent().length, 1);
  },
);

scenario(
  'a page that has changed fails with the selector’s name, and the user can correct it',
  ['renamed-composer'],
  async () => {
    const job = await ask();
    assertEnded(job, 'held', 'page-not-ready', /"editor".*selectors/);
    user.configure({
      selectors: { editor: '[data-prompt-box] .ProseMirror', send: '[data-prompt-box] [type=submit]' },
    });
    await user.cli(['replay']);
    assertAnswered(await fetch(job));
  },
);

scenario('a selector with an unknown name or bad syntax is named', [], async () => {
  user.configure({ selectors: { sendButton: 'button' } });
  assertEnded(await ask(), 'failed', 'bad-config', /no such name: sendButton.* send,/);
  user.configure({ selectors: { send: 'button[' } });
  assertEnded(await ask(), 'failed', 'bad-config', /button\[/);
  assert.deepEqual(sent(), []);
});
