// Which commands of a run's line are a given check.
import { listInvocations, listSteps, type Invocation, type Step } from '../evidence/interpret/steps.ts';
import type { Run } from '../evidence/run.ts';
import { readRunnerOutput } from '../evidence/runners/runners.ts';
import { asRunnersPrint } from '../evidence/runners/terminal-output.ts';
import { isExitHidden } from '../evidence/shell/exit-code.ts';
import { findKind, isTaskRunner } from '../evidence/shell/kinds.ts';
import { parseEchoedScripts, scriptHidesExit } from '../evidence/shell/scripts.ts';
import { parseStages } from '../evidence/shell/stages.ts';
import type { Check } from './check.ts';

/** The ways to run a check: its command, or all that its script runs. */
const spellingsByCheck = new WeakMap<Check, Invocation[][]>();

function listSpellings(check: Check): Invocation[][] {
  const spellings =
    spellingsByCheck.get(check) ??
    [[check.command], check.runs ?? []]
      .map((lines) => lines.flatMap((line) => listInvocations(line, check.folder)))
      .filter(({ length }) => length > 0);
  spellingsByCheck.set(check, spellings);
  return spellings;
}

/** The steps of a run that together are the check, or undefined if some part of the check is not among them. */
export function findMatchingSteps(run: Run, check: Check): Step[] | undefined {
  const steps = listSteps(run);
  const isMarked = run.check?.folder === check.folder && run.check.command === check.command;
  if (isMarked && !run.inherited) return steps;
  for (const spelling of listSpellings(check)) {
    const found = spelling.map((wanted) => steps.filter((step) => isSameCommand(step, wanted)));
    if (found.every(({ length }) => length > 0)) return found.flat();
  }
  return undefined;
}

const sortWords = (form: string): string => form.split(' ').sort().join(' ');

function isSameCommand(step: Step, wanted: Invocation): boolean {
  // A step's folder is that of the package that it chose. A check that chooses packages is compared by their names.
  const isInPlace =
    wanted.packages === '' ? step.folder === wanted.folder : step.packages === wanted.packages;
  // A project's Compose services mount its code. Any other container may hold an older copy.
  const { container } = step.stage;
  const isOnSameCode =
    container === wanted.stage.container ||
    (!wanted.stage.container && container?.startsWith('compose ') === true);
  return (
    isInPlace &&
    isOnSameCode &&
    step.folder !== undefined &&
    sortWords(step.form) === sortWords(wanted.form) &&
    step.variables.join() === wanted.variables.join()
  );
}

/** Whether a run looks like an attempt at the check: the same program or script, or else a test in its folder. */
export function isVariationOf(run: Run, check: Check): boolean {
  const wanted = listSpellings(check).flat();
  return listSteps(run).some(
    ({ form, folder, kind }) =>
      (folder === check.folder || folder === undefined) &&
      ((kind === 'test' && check.kind === 'test') ||
        wanted.some((one) => `${form} `.startsWith(`${one.form} `))),
  );
}

/** Why a script's exit code of 0 says nothing, as a clause. A runner that was called directly has no script. */
export function findScriptProblem(run: Run, check: Check, steps: Step[]): string | undefined {
  if (!steps.some(({ stage }) => isTaskRunner(stage))) return undefined;
  const output = asRunnersPrint(run.output);
  const declared = (check.runs ?? []).map((line) => parseStages(line));
  const hides =
    check.kind === 'test'
      ? [...declared, ...parseEchoedScripts(output)].some((script) =>
          scriptHidesExit(script, readRunnerOutput(output, [undefined]).summaries),
        )
      : declared.some((script) =>
          script.some((stage) => findKind(stage) === check.kind && isExitHidden(script, stage)),
        );
  return hides ? 'a pipe, `;` or `||` in its script hides the exit code' : undefined;
}
