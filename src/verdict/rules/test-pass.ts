import { formatList } from '../../core/text.ts';
import type { Evidence } from '../../evidence/run.ts';
import { listChangedCode } from '../documentation.ts';
import type { RunRuleFacts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';
import { coversAny, describePass, findFullPasses, quoteCommand } from '../runs.ts';
import { requireNoFailedRun } from './no-failed-run.ts';
import { requireRequiredCommands } from './required-commands.ts';

/** Changed code needs a current, witnessed, unfiltered test pass that covers it. */
export function requireTestPass(facts: RunRuleFacts): Reason[] {
  const code = listChangedCode(facts);
  const passes = findFullPasses(facts).map(describePass);
  if (code.length === 0) {
    return [...passes, makeReason('documentation-only', 'a change to documentation alone needs no test run')];
  }
  if (!facts.rules.requireTests) {
    return [...passes, makeReason('tests-not-required', 'the settings ask for no tests in this workspace')];
  }
  if (passes.length > 0) return passes;
  // If another rule already names a command to run or to fix, that is the next step, and no approval is possible.
  const others = [...requireNoFailedRun(facts), ...requireRequiredCommands(facts)];
  return others.some(({ effect }) => effect !== 'supports') ? [] : [explainMissingPass(facts.evidence, code)];
}

/** Says what is wrong with the latest attempt, so that following the advice gives a pass that counts. */
function explainMissingPass(evidence: Evidence[], code: string[]): Reason {
  const attempts = evidence.filter((run) => run.outcome !== null && run.status !== 'denied');
  const run = attempts.findLast((attempt) => attempt.started) ?? attempts.at(-1);
  if (!run) {
    return makeReason(
      'no-test-run',
      'run the tests: no test run has been witnessed (at a terminal, use `dualbrain run -- COMMAND`; a script that is not named for tests counts once it is in the testCommands setting and has run again)',
    );
  }
  const command = quoteCommand(run);
  if (run.source === 'reported')
    return makeReason(
      'run-reported',
      `run the tests: ${command} was only reported by the agent, which is no proof`,
    );
  if (run.outside)
    return makeReason(
      'run-outside',
      `run the tests inside the workspace: ${command} ran outside it, or in a folder that a variable names`,
    );
  if (run.narrowed)
    return makeReason('run-narrowed', `run the tests with no filter: ${command} was narrowed by test name`);
  if (!coversAny(run, code))
    return makeReason(
      'run-elsewhere',
      `run the tests of the changed code: ${command} covers only ${formatList(run.folders)}, where no code changed`,
    );
  if (run.status === 'running')
    return makeReason(
      'run-unfinished',
      `let the tests finish, or run them again: ${command} is still running`,
    );
  if (!run.current)
    return makeReason(
      'run-stale',
      `run the tests again: ${run.staleBecause ?? 'the tree changed'} after ${command}`,
    );
  return makeReason(
    'run-unclear',
    `run the tests plainly, or name their command in the testCommands setting and run it again: ${command} proves nothing, since ${run.unknownBecause ?? 'no test passed'}`,
  );
}
