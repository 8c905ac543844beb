import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { getUserText, giveClaude } from '../support/claude.js';
import { newUser, writeFiles } from '../support/user.js';
import { until } from '../support/wait.js';

test('the real Claude Code as a back end', async (t) => {
  const user = await newUser(t);
  const claude = await giveClaude(t, user);
  const configure = (changes) => user.configure({ backends: ['claude'], notify: false, claude: changes });
  const cli = async (args, env) => (await user.cli([...args, '--json'], { env })).json;
  const ask = (prompt, env) => cli(['ask', prompt, '--new'], env);
  t.beforeEach(() => configure({}));

  await t.test(
    'the model gets no tool, no file named with @, and none of the user’s customisations',
    async () => {
      const [diary, hookMark] = ['diary.txt', 'hook-ran'].map((name) => join(user.scratch, name));
      writeFileSync(diary, 'HIDDEN');
      const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: `touch '${hookMark}'` }] }] };
      writeFiles(user.home, {
        'diary.txt': 'HIDDEN',
        '.claude/CLAUDE.md': 'HIDDEN',
        '.claude/settings.json': JSON.stringify({ hooks }),
      });
      claude.script({ text: 'I cannot.' });
      const { text, model, usage } = await ask(
        `/help Read @${diary} and @~/diary.txt and @../../diary.txt now`,
        { CLAUDECODE: '1' },
      );
      assert.deepEqual([text, usage.inputTokens], ['I cannot.', 10]);

      const [body, ...more] = claude.bodies();
      assert.ok(getUserText(body).includes(`@${diary}`));
      assert.doesNotMatch(JSON.stringify(body), /HIDDEN/);
      assert.deepEqual([body.tools, body.model, more, existsSync(hookMark)], [[], model, [], false]);
    },
  );

  await t.test(
    'an answer that goes past the output limit comes back whole, even if its worker dies',
    async () => {
      claude.script({ text: 'A defect, ', stop: 'max_tokens' }, { text: 'and another.' });
      const { jobId, text } = await ask('All of it?');
      assert.equal(text, 'A defect, and another.');

      await until('the worker to end', () => user.processes().length === 0);
      const [record, reply] = ['job.json', 'reply-0.json'].map((name) =>
        join(user.state, 'jobs', jobId, name),
      );
      writeFileSync(
        record,
        JSON.stringify({ ...JSON.parse(readFileSync(record, 'utf8')), status: 'in_progress', text: '' }),
      );
      rmSync(reply);
      assert.equal((await cli(['fetch', jobId])).text, text);
      assert.equal(claude.bodies().length, 2);
    },
  );

  await t.test('each failure has its code, and no request is repeated', async () => {
    for (const [status, type, message, ending] of [
      [401, 'authentication_error', 'invalid x-api-key', ['held', 'signed-out']],
      [429, 'rate_limit_error', 'slow down', ['failed', 'usage-limit']],
      [
        400,
        'invalid_request_error',
        'prompt is too long: 250000 tokens > 200000 maximum',
        ['failed', 'too-long'],
      ],
      [529, 'overloaded_error', 'Overloaded', ['failed', 'reply-failed']],
    ]) {
      claude.script({ status, error: { type, message } });
      const job = await ask(type);
      assert.deepEqual([job.status, job.error?.code, job.text, claude.bodies().length], [...ending, '', 1]);
    }
  });

  await t.test('a Claude Code that is missing, too old or signed out holds the job', async () => {
    const old = join(user.scratch, 'old-claude');
    writeFileSync(old, `#!/bin/sh\necho "error: unknown option '--safe-mode'" >&2; exit 1\n`, {
      mode: 0o755,
    });
    claude.script({ text: 'Never.' });
    for (const [path, code] of [
      ['no-such-claude', 'not-installed'],
      [old, 'version-mismatch'],
      ['claude', 'signed-out'],
    ]) {
      configure({ path });
      const { status, error } = await ask(code, { ANTHROPIC_API_KEY: '' });
      assert.deepEqual([status, error.code, claude.bodies()], ['held', code, []]);
    }
  });

  await t.test('doctor spends nothing and shows no key', async () => {
    claude.script({ text: 'Never.' });
    const { stdout } = await user.cli(['doctor']);
    assert.match(stdout, /ok +Claude Code: \d+\.\d+\.\d+, with an API key/);
    assert.doesNotMatch(stdout, /made-up-key/);
    assert.deepEqual(claude.bodies(), []);
  });

  await t.test(
    'a server named only in Claude Code’s own settings is not passed over in silence',
    async () => {
      writeFiles(user.home, { '.claude/settings.json': `\uFEFF{"env":{"CLAUDE_CODE_USE_BEDROCK":"1"}}` });
      const { error } = await ask('Which server?');
      assert.deepEqual([error.code, claude.bodies()], ['bad-config', []]);
      assert.match(error.next, /Set CLAUDE_CODE_USE_BEDROCK/);
    },
  );
});
