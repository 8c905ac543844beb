import assert from 'node:assert/strict';
import test from 'node:test';
import { sharedFixture } from '../hooks/fixture.js';
import { findingsTag, requestTags } from '../support/shared-world.js';
import { roundingTide, tidepool } from '../support/tidepool.js';
import { kill } from '../support/user.js';

const { project, user } = await sharedFixture();
const finding = (fields) => ({
  severity: 'critical',
  file: 'src/tide.js',
  quote: 'Math.round(seconds / 60)',
  problem: 'Halves go up.',
  ...fields,
});

/** A review by copy and paste, of a change that needs nothing but the reviewer's approval. */
async function startReview(edits = {}) {
  const { repository, agent } = project();
  await agent.userSays('Round to the nearest minute.');
  agent.writeFile('src/tide.js', roundingTide);
  for (const [path, text] of Object.entries(edits)) agent.writeFile(path, text);
  await agent.runCommand('npm test');
  const { jobId } = (await repository.cli(['--review', '--json', '--timeout', '0'])).json;
  return {
    jobId,
    repository,
    answer: async (input) => (await repository.cli(['answer', jobId, '--json'], { input })).json,
    readMessages: async () =>
      (await user.cli(['show', jobId, '--json'])).json.messages.map(({ text }) => text),
  };
}

test('a reply with no verdict gets one more question, and the final reply is the job’s text', async () => {
  const { answer, readMessages } = await startReview();
  assert.equal(
    (await answer(`Seems fine.\n${findingsTag(finding({ severity: 'spicy' }))}`)).status,
    'in_progress',
  );
  const final = `${findingsTag({ id: 'Q1', severity: 'minor' })}\n**VERDICT: APPROVED**`;
  const { verdict, text, findings } = await answer(final);
  assert.deepEqual([verdict, text, findings.map(({ severity }) => severity)], ['approved', final, ['minor']]);
  assert.match((await readMessages())[1], /no verdict[^]*no known severity[^]*"id":"Q1"/);
});

test('a critical finding that stays misquoted prevents an approval, and is asked about once, even after a crash', async () => {
  const { jobId, repository, answer, readMessages } = await startReview();
  await answer(
    `${findingsTag(finding({ quote: 'Math.ceil(seconds)' }), finding({ quote: ')' }))}\n[APPROVED]`,
  );
  kill(user.processes().find(({ command }) => command.includes(jobId)).pid);
  await repository.cli(['fetch', jobId, '--timeout', '0']);

  const { verdict, reasons } = await answer(`${findingsTag({ id: 'Q1', status: 'withdrawn' })}\n[APPROVED]`);
  assert.equal(verdict, 'inconclusive');
  assert.match(reasons.join(), /^check F1 .* quotation was not found$/);
  assert.equal((await readMessages()).length, 2);
});

test('a finding beside a request for evidence reaches the verdict, under its whole path', async () => {
  const { answer } = await startReview();
  const early = [finding({ file: 'tide.js' }), finding({ file: 'report.js', quote: 'export const report' })];
  await answer(`${findingsTag(...early)}\n${requestTags({ type: 'read_file', path: 'src/report.js' })}`);
  const { verdict, findings } = await answer('[APPROVED]');
  assert.equal(verdict, 'changes_requested');
  assert.deepEqual(
    findings.map(({ file, line }) => `${file}:${line}`),
    ['src/tide.js:2', 'src/report.js:3'],
  );
});

test('a ruling that is missing on a finding of dualbrain’s is asked for', async () => {
  const path = 'test/tide.test.js';
  const { answer, readMessages } = await startReview({ [path]: tidepool[path].replace(/^test.*\n/m, '') });
  assert.equal((await answer('[APPROVED]')).status, 'in_progress');
  assert.equal((await answer(findingsTag({ id: 'F1', status: 'withdrawn' }))).verdict, 'approved');
  assert.match((await readMessages())[1], /no ruling[^]*"id":"F1"/);
});

test('an approval that passes over a finding whose code is gone is asked about', async () => {
  const { repository, answer } = await startReview();
  await answer(`${findingsTag(finding())}\n[CHANGES REQUESTED]`);
  repository.write({ 'src/tide.js': roundingTide.replace('round', 'trunc') });
  const cli = async (args, input) => (await repository.cli([...args, '--json'], { input })).json;
  const { jobId } = await cli(['--review', '--timeout', '0']);
  assert.equal((await cli(['answer', jobId], '[APPROVED]')).status, 'in_progress');
  assert.deepEqual((await cli(['answer', jobId], findingsTag({ id: 'F1', status: 'fixed' }))).findings, []);
});

test('a reviewer who cannot review is not asked again', async () => {
  const { answer } = await startReview();
  const { verdict, reasons } = await answer('The diff is cut off.\n[CANNOT REVIEW]');
  assert.equal(verdict, 'inconclusive');
  assert.match(reasons[0], /could not read the change/);
});
