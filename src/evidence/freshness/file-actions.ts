import { resolve } from 'node:path';
import type { Action } from '../../hosts/antigravity/transcript/actions.ts';
import { isInside, toRelativeName, realPath } from '../../workspace/paths.ts';
import { runsTests } from '../shell/kinds.ts';
import { resolveFolder } from '../interpret/location.ts';
import { parseStages } from '../shell/stages.ts';
import type { FileAction } from './pending-run.ts';

const REMOVES = /^(rm|rmdir|unlink|mv|del|rd|move|remove-item|move-item|git (rm|mv)) /i;

type ActionContext = { root: string; home: string; writtenAt: number };

/** A transcript gives only the second in which a step ended, but it was written after that end. */
export function lastMomentOf(second: number | undefined, writtenAt: number): number {
  if (second === undefined) return Infinity;
  return writtenAt >= second ? Math.min(second + 1000, writtenAt) : second + 1000;
}

/** What an action may have done to the files under a root. */
export function toFileAction(action: Action, { root, home, writtenAt }: ActionContext): FileAction {
  const { status, startedAt, endedAt } = action.result();
  const fileAction: FileAction = { startedAt, endedBy: lastMomentOf(endedAt, writtenAt), removed: [] };
  if (status === 'denied') return fileAction;
  const inRoot = (folder: string | undefined, path: string): string[] => {
    const real = folder === undefined ? undefined : realPath(resolve(folder, path));
    return real && real !== root && isInside(root, real) ? [toRelativeName(root, real)] : [];
  };
  if (action.editedPath !== undefined) {
    return { ...fileAction, edited: inRoot(home, action.editedPath)[0], couldLeave: action.couldLeave };
  }
  const stages = parseStages(action.command ?? '');
  const removed = stages
    .filter(({ text }) => REMOVES.test(text))
    .flatMap((stage) =>
      stage.call
        .slice(stage.call[0] === 'git' ? 2 : 1)
        .filter((word) => !word.startsWith('-'))
        .flatMap((path) => inRoot(resolveFolder(stage, action.cwd ?? home), path)),
    );
  return { ...fileAction, removed, command: stages.some(runsTests) ? undefined : action.command };
}
