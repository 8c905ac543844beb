// Does a test need the change? One does if it passes on the new code and fails on the old, each time.
import type { Operation } from '../../core/operation.ts';
import { formatList } from '../../core/text.ts';
import type { Check } from '../check.ts';
import { changesPart, takeBackWhole } from './change.ts';
import { nameCheck, type Experiment } from './experiment.ts';
import { isLoadFailure } from './failures.ts';
import type { Conclusion } from './store.ts';
import { isSameOutcome, isWorse, listNewFailures, type Trial } from './suite.ts';
import { addsEmbeddedTest, doTestsUseNewNames } from './usage.ts';

type Answer = Conclusion['needsChange'];

/** `isEveryCheckSound` says that each check ran, and that whatever fails with the change failed alike before it. */
export async function decideNeedsChange(
  op: Operation,
  experiment: Experiment,
  isEveryCheckSound: boolean,
): Promise<Answer> {
  let isUnneeded = isEveryCheckSound;
  for (const [check, reference] of experiment.references) {
    const answer = await askCheck(op, experiment, check, reference);
    if (answer === 'yes') return answer;
    isUnneeded &&= answer === 'no';
  }
  return isUnneeded && (await confirmUnneeded(op, experiment)) ? 'no' : 'unknown';
}

async function askCheck(
  op: Operation,
  experiment: Experiment,
  check: Check,
  reference: Trial,
): Promise<Answer> {
  const { mixes, notes, files } = experiment;
  const giveUp = (why: string): Answer => {
    notes.add(`${nameCheck(check)} ${why}.`);
    return 'unknown';
  };
  const first = await experiment.run(op, check, mixes.oldCode);
  if (first.isCutShort) return 'unknown';
  if (isSameOutcome(first, reference)) return 'no';
  if (!isWorse(first, reference)) return giveUp('cannot be compared on the old and the new code');

  const second = await experiment.run(op, check, mixes.oldCode, 2);
  const repeated = await experiment.run(op, check, mixes.change, 2);
  if (second.isCutShort || repeated.isCutShort) return 'unknown';
  const failures = listNewFailures(first, reference);
  const steady = failures.filter(
    (name) => second.failures.includes(name) && !repeated.failures.includes(name),
  );
  const isFlaky =
    isWorse(repeated, reference) || !isWorse(second, repeated) || steady.length < failures.length;
  if (isFlaky) return giveUp('is flaky: two runs on the same files ended differently');

  // A run that stops at its first failure never reaches the later tests, so it does not show that they pass.
  if (reference.state === 'failed' && !reference.run.allFailuresNamed)
    return giveUp('fails with the change too, and may not have run every test');
  const tests = steady.filter((name) => !isLoadFailure(name));
  if (tests.length > 0) {
    notes.add(`Without the change, these tests fail: ${formatList(tests, 5)}.`);
    return 'yes';
  }
  const base = await experiment.run(op, check, mixes.base);
  if (base.isCutShort) return 'unknown';
  if (base.state === 'failed' && base.run.started && !isWorse(first, base))
    return giveUp('does not build or load at the base either');
  if (!doTestsUseNewNames(files, first.run.output))
    return giveUp(
      'fails on the old code before any test does, and no new test is seen to use what the change adds',
    );
  notes.add('Without the change, the new tests do not build or load: they use what it adds.');
  return 'yes';
}

/** Every check passes on the old code. That means "no" only if it was the old code that ran, and all of it. */
async function confirmUnneeded(op: Operation, experiment: Experiment): Promise<boolean> {
  const { files, notes, mixes } = experiment;
  const embedding = files.filter(addsEmbeddedTest).map(({ path }) => path);
  if (embedding.length > 0) {
    notes.add(`New tests in ${formatList(embedding)} stand among the code, and cannot be run without it.`);
    return false;
  }
  const setup = takeBackWhole(files.filter(({ role }) => role === 'setup'));
  const mix = { title: 'the old code and settings', overlay: new Map([...mixes.oldCode.overlay, ...setup]) };
  for (const [check, reference] of experiment.references) {
    if (isSameOutcome(await experiment.run(op, check, mix), reference)) continue;
    notes.add(`The tests pass on the old code, but not with the old ${formatList([...setup.keys()])}.`);
    return false;
  }
  return experiment.passControls(
    op,
    files.filter((file) => changesPart(file, 'code')),
  );
}
