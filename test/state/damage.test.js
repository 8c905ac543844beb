import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import glob from 'fast-glob';
import { sharedFixture } from '../hooks/fixture.js';
import { findingsTag } from '../support/shared-world.js';
import { roundingTide } from '../support/tidepool.js';

const { user, project, answer } = await sharedFixture();

const CRITICAL = {
  severity: 'critical',
  file: 'src/tide.js',
  quote: 'Math.round(seconds / 60)',
  problem: 'Halves go up.',
};

async function finishReview(reply) {
  const { repository } = project();
  repository.write({ 'src/tide.js': roundingTide });
  await repository.cli(['run', '--', 'node', '--test']);
  const { jobId } = (await repository.cli(['--review', '--timeout', '0', '--json'])).json;
  await answer(repository, jobId, reply);
  return { repository, jobId, fetch: async () => (await repository.cli(['fetch', jobId, '--json'])).json };
}

const overwriteAll = (pattern, text) => {
  for (const path of glob.sync(pattern, { cwd: user.state, absolute: true })) writeFileSync(path, text);
};

test('a damaged ledger hides no finding, and allows no approval', async () => {
  const objection = await finishReview(`${findingsTag(CRITICAL)}\n[APPROVED]`);
  const approval = await finishReview('[APPROVED]');
  for (const damage of ['{"format":1,"runs":[', '{"format":1,"runs":[{"id":7}],"transcripts":{}}']) {
    overwriteAll('workspaces/*/ledger.json', damage);
    const { verdict, findings, warnings, reasonDetails } = await objection.fetch();
    assert.deepEqual([verdict, findings.map(({ id }) => id)], ['changes_requested', ['F1']]);
    assert.deepEqual(
      reasonDetails.map(({ code, effect }) => [code, effect]),
      [
        ['finding-open', 'blocks'],
        ['facts-unavailable', 'doubts'],
      ],
    );
    assert.match(warnings.join('\n'), /ledger.json is damaged/);
    assert.equal((await approval.fetch()).verdict, 'inconclusive');
  }
});

test('a job record of the wrong shape or a newer format is named, and the others are listed', async () => {
  const [good, bad] = [await finishReview('[APPROVED]'), await finishReview('[APPROVED]')];
  const path = join(user.state, 'jobs', bad.jobId, 'job.json');
  const record = JSON.parse(readFileSync(path, 'utf8'));
  for (const [damage, message] of [
    [{ format: 1 }, /is damaged/],
    [{ ...record, createdAt: 'today' }, /is damaged/],
    [{ ...record, warnings: null }, /is damaged/],
    [{ ...record, format: 99 }, /newer dualbrain/],
  ]) {
    writeFileSync(path, JSON.stringify(damage));
    const { json, stderr } = await good.repository.cli(['list', '--json', '--limit', '1']);
    assert.deepEqual(
      json.map(({ jobId }) => jobId),
      [good.jobId],
    );
    assert.match(stderr, new RegExp(bad.jobId));
    assert.match((await bad.fetch()).error.message, message);
  }
});

test('--check gives the verdict’s exit code when its output is closed or full', async () => {
  const { repository, jobId } = await finishReview('[CHANGES REQUESTED]');
  const full = openSync('/dev/full', 'w');
  for (const [output, errors] of [
    ['pipe', 'ignore'],
    ['pipe', 'pipe'],
    [full, full],
  ]) {
    const options = { cwd: repository.path, env: user.env, stdio: ['ignore', output, errors] };
    const child = spawn(join(user.home, '.local/bin/dualbrain'), ['fetch', jobId, '--check'], options);
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
    assert.equal((await once(child, 'exit'))[0], 4);
  }
  closeSync(full);
});

test('--json prints one value when --out cannot be written', async () => {
  const { repository, jobId } = await finishReview('[APPROVED]');
  const { code, json } = await repository.cli(['fetch', jobId, '--json', '--out', 'no/such/folder.md']);
  assert.deepEqual([code, json.error.code], [3, 'file-system']);
});

test('a fault inside a hook is logged, and doctor shows it', async () => {
  const { agent } = project();
  await agent.userSays('Hello.');
  mkdirSync(join(user.state, 'conversations', agent.id, 'watch.json'));
  assert.equal(await agent.preInvocation(), '');
  assert.match(readFileSync(join(user.state, 'logs/workers.log'), 'utf8'), /PreInvocation hook .*EISDIR/);
  const { checks } = (await user.cli(['doctor', '--json'])).json;
  assert.match(
    checks.find(({ name }) => name === 'Hook fault').detail,
    /^PreInvocation failed .* ago: EISDIR/,
  );
});
