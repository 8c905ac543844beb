// Package scripts, as far as their runner shows them.
import { exitIsHidden } from './exit-code.ts';
import { isTaskRunner, findNamedStages, runsTests } from './kinds.ts';
import { parseStages, type Stage } from './stages.ts';

const NPM_ECHO = /^> (?:\S+@\S* )?[\w:.-]+(?: \S.*)?\n> (.+)/gm;
const YARN_ECHO = /^(?:yarn run .*\n)?\$ (.+)/g;

/** npm, pnpm, yarn and bun print a script's line before they run it. */
export function parseEchoedScripts(output: string): Stage[][] {
  return [...output.matchAll(NPM_ECHO), ...output.matchAll(YARN_ECHO)].map(([, line = '']) =>
    parseStages(line),
  );
}

/** The stages that run tests: by their own words, by the user's setting, or by the script that they echo. */
export function findTestStages(stages: Stage[], output: string, testCommands: string[]): Stage[] {
  const named = findNamedStages(stages, testCommands);
  const known = stages.filter((stage) => named.includes(stage) || runsTests(stage));
  if (known.length > 0) return known;
  const launchers = stages.filter(isTaskRunner);
  return launchers.length > 0 && parseEchoedScripts(output).flat().some(runsTests) ? launchers : [];
}

/** The agent cannot just retype a script, so `jest; mocha` is trusted where each printed its summary. */
export function scriptHidesExit(script: Stage[], summaries: number): boolean {
  const tested = script.filter(runsTests);
  const onlySequenced = script.every(({ after }) => !after.startsWith('|')) && summaries >= tested.length;
  return !onlySequenced && tested.some((stage) => exitIsHidden(script, stage));
}
