// Whose exit code a command line ends with.
import { isInert } from './kinds.ts';
import type { Stage } from './stages.ts';

/** Whether the line can exit with 0 although this stage failed, or never ran. */
export function exitIsHidden(stages: Stage[], stage: Stage): boolean {
  const at = stages.indexOf(stage);
  const earlier = stages.slice(0, at);
  const isSet = (option: RegExp): boolean =>
    earlier.some(({ text }) => option.test(text)) && !stages.some(({ text }) => text.startsWith('set +'));
  const listStart = earlier.findLastIndex(({ after }) => after === ';' || after === '&');
  const exitsFirst = earlier.some(({ text, before }) => /^exit( 0)?$/.test(text) && before !== '||');
  if (stage.negated || exitsFirst || earlier.slice(listStart + 1).some(({ after }) => after === '||'))
    return true;

  // Groups are not tracked, so every operator from here on must pass a failure along.
  const rest = stages.slice(at);
  return rest.some(({ after }, offset) => {
    const next = rest[offset + 1]?.text ?? '';
    if (after === '|') return !isSet(/^set .*pipefail/);
    if (after === '||') return !/^exit( [1-9]\d*| \$\?)?$/.test(next);
    if (after !== ';') return after === '&';
    const stopsShell = isSet(/^set -[a-z]*e/) && !rest.slice(0, offset).some((part) => part.after === '&&');
    return next !== 'exit $?' && !stopsShell;
  });
}

/** With no result at all, the stages before the tests are suspects; after a green one, those that follow. */
export function anotherMayHaveFailed(stages: Stage[], tested: Stage[], silent: boolean): boolean {
  const first = stages.findIndex((stage) => tested.includes(stage));
  const suspects = silent
    ? stages.slice(0, first).filter(({ after }) => after === '&&')
    : stages.slice(first);
  return suspects.some((stage) => !tested.includes(stage) && !isInert(stage));
}
