import type { Evidence } from '../../evidence/run.ts';
import { listChangedCode } from '../documentation.ts';
import type { RunRuleFacts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';
import { describePass, findFullPasses, findLatestRuns, isWitnessed, toCommandKey } from '../runs.ts';

/** When code has changed, each command in `requiredCommands` must have a current pass. */
export function requireRequiredCommands(facts: RunRuleFacts): Reason[] {
  if (listChangedCode(facts).length === 0) return [];
  const alreadyShown = findFullPasses(facts);
  return facts.rules.requiredCommands.flatMap((command) => {
    const run = findPass(command, facts);
    if (run) return alreadyShown.includes(run) ? [] : describePass(run);
    const text = `run \`${command}\` in the workspace’s root: the settings require a current pass of it`;
    return makeReason('required-command-missing', text);
  });
}

const normalise = (line: string): string =>
  line
    .replace(/\s2>&1\s*$/, '')
    .replace(/['"]/g, '')
    .trim()
    .split(/\s+/)
    .join(' ');

/** A required command need not be a test. If it is none, such as a linter, its exit code decides. */
function findPass(command: string, facts: RunRuleFacts): Evidence | undefined {
  // The same words in a subfolder are another command.
  const isInPlace = ({ identity }: Evidence): boolean => !identity.startsWith('cd ') || /\bcd /.test(command);
  const run = facts.evidence.findLast(
    (candidate) =>
      isWitnessed(candidate) &&
      candidate.current &&
      isInPlace(candidate) &&
      normalise(candidate.command) === normalise(command),
  );
  if (run?.outcome === null) return run.exitCode === 0 ? run : undefined;
  return (
    run && findLatestRuns(facts).passed.find((candidate) => toCommandKey(candidate) === toCommandKey(run))
  );
}
