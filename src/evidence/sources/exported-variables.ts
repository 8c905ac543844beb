import type { Action } from '../../conversations/conversation.ts';
import { isInert } from '../shell/kinds.ts';
import { parseStages } from '../shell/stages.ts';
import { isFilterVariable } from '../shell/variables.ts';

const MAY_SET_VARIABLE = /\b(export|unset|set) |env:/i;

/**
 * Gives the test filters that earlier commands left in the agent's shell, by an action's place. A transcript does
 * not say whether that shell lives on, but a line that only sets a variable is of use only if it does.
 */
export function trackExportedFilters(actions: Action[]): (at: number) => string[] {
  const settings = actions.flatMap(({ command }, at) =>
    command !== undefined && MAY_SET_VARIABLE.test(command) && parseStages(command).every(isInert)
      ? { command, at }
      : [],
  );
  return (at) => {
    const lines = settings.filter((setting) => setting.at < at).map(({ command }) => command);
    if (lines.length === 0) return [];
    return (
      parseStages([...lines, 'true'].join('\n'))
        .at(-1)
        ?.variables.filter(isFilterVariable) ?? []
    );
  };
}
