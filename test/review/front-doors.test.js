// Scopes and reuse through the installed command, the MCP server and the gate.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';
import { sharedFixture } from '../hooks/fixture.js';
import { roundingTide } from '../support/tidepool.js';

const { user, project, configure, answer } = await sharedFixture();

async function approve(repository, ...flags) {
  const { jobId } = (await repository.cli(['--review', '--timeout', '0', '--json', ...flags])).json;
  await answer(repository, jobId, '[APPROVED]');
}

test('an approval is reused by the command, a dry run, the tool and the gate, and judged by the current runs', async () => {
  const { repository, agent } = project({ gate: 'review' });
  await agent.userSays('Round it.');
  agent.writeFile('src/tide.js', roundingTide);
  await approve(repository);

  const untested = await repository.cli(['--review', '--check', '--json']);
  assert.deepEqual([untested.code, untested.json.reused, untested.json.text], [5, true, '[APPROVED]']);
  const { messages, reused } = (await repository.cli(['--review', '--dry-run', '--json'])).json;
  assert.deepEqual([messages, reused], [[], true]);
  assert.equal((await repository.cli(['--review', '--dry-run', '--json', '--new'])).json.messages.length, 1);

  await agent.runCommand('npm test');
  const ask = (args) => agent.call('ask_chatgpt', { prompt: '', mode: 'review', ...args });
  assert.match((await ask({ only: ['src'] })).text, /\[APPROVED\][^]*covers only src/);
  assert.match(JSON.stringify(await agent.stop('Done.')), /review the whole change/);
  assert.match((await ask()).text, /\[APPROVED\][^]*^reused: true$/m);
  assert.doesNotMatch(JSON.stringify((await agent.stop('Done.')) ?? ''), /Before you finish/);
});

test('a slip in choosing the scope is refused, and a review that cannot be approved says so first', async () => {
  const { repository } = project();
  repository.write({ 'src/tide.js': roundingTide, 'other.js': 'other();\n' });
  const slips = [
    [['--review', 'src'], /Did you mean `dualbrain --review --only src`/],
    [['--staged', 'Why?'], /Add --review/],
    [['--review', '--staged', '--uncommitted'], /cannot be used with/],
  ];
  for (const [args, message] of slips) {
    const { code, stderr } = await repository.cli(args);
    assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
  }
  const cwd = join(repository.path, 'src');
  const { stdout } = await user.cli(['--review', '--dry-run', '--only', 'tide.js', 'Is it right?'], { cwd });
  assert.match(stdout, /Is it right\?[^]*only src\/tide\.js/);

  repository.git('add', 'src');
  const { stderr } = await repository.cli(['--review', '--staged', '--timeout', '0']);
  assert.match(stderr, /cannot end in an approval.*other\.js/);
});

test('a linked worktree has the repository’s rules', async () => {
  const { repository } = project();
  configure({ workspaces: { [repository.path]: { requiredCommands: ['npm run lint'] } } });
  repository.git('switch', '-qc', 'rounding');
  repository.commit({ 'src/tide.js': roundingTide });
  await approve(repository);
  const cwd = `${repository.path}-linked`;
  repository.git('worktree', 'add', '-q', cwd);
  const { reused, reasons } = (await user.cli(['--review', '--json'], { cwd })).json;
  assert.equal(reused, true);
  assert.match(reasons.join('\n'), /npm run lint/);
});
