import assert from 'node:assert/strict';
import test from 'node:test';
import { addFindings } from '../../src/review/findings/store.ts';
import { sharedFixture } from '../hooks/fixture.js';
import { findingsTag, requestTags } from '../support/shared-world.js';
import { roundingTide } from '../support/tidepool.js';
import { kill } from '../support/user.js';

const { project, user } = await sharedFixture();
process.env.DUALBRAIN_HOME = user.state;
const finding = (fields) => ({
  severity: 'critical',
  file: 'src/tide.js',
  quote: 'Math.round(seconds / 60)',
  problem: 'Halves go up.',
  ...fields,
});

/** A review by copy and paste, of a change that needs nothing but the reviewer's approval. */
async function startReview(raised = []) {
  const { repository, agent } = project();
  await agent.userSays('Round to the nearest minute.');
  agent.writeFile('src/tide.js', roundingTide);
  await agent.runCommand('npm test');
  await addFindings(repository.path, { folder: '', files: ['src/tide.js'] }, raised);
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
  const raised = finding({ line: 2, fix: '', verified: true, raisedBy: ['dualbrain'] });
  const { answer, readMessages } = await startReview([raised]);
  assert.equal((await answer('[APPROVED]')).status, 'in_progress');
  assert.equal((await answer(findingsTag({ id: 'F1', status: 'withdrawn' }))).verdict, 'approved');
  assert.match((await readMessages())[1], /no ruling[^]*"id":"F1"/);
});

test('a reviewer who cannot review is not asked again', async () => {
  const { answer } = await startReview();
  const { verdict, reasons } = await answer('The diff is cut off.\n[CANNOT REVIEW]');
  assert.equal(verdict, 'inconclusive');
  assert.match(reasons[0], /could not read the change/);
});
