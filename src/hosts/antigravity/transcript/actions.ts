import { resolve } from 'node:path';
import { transcriptFiles, type Conversation } from '../../../conversations/store.ts';
import { splitBranches } from './branches.ts';
import { CallResults, type CallResult } from './call-results.ts';
import { readSteps, type Call } from './steps.ts';

/** A command that the agent ran, or an edit that it made. */
export type Action = Call & {
  /** The same on every reading, and in both forms of the transcript. */
  key: string;
  calledAt: number;
  /** Worked out on demand: most of a long transcript is already in the ledger, or too old for it. */
  result: () => CallResult;
};

// The compact file cuts a long command line, so a key holds less than it keeps.
const KEY_LENGTH = 256;

/** A conversation's actions in order, with those that were undone, because they did happen. */
export function readActions(conversation: Conversation): Action[] {
  const [full = [], compact] = transcriptFiles(conversation).map((path) =>
    readFileActions(path, conversation.artifactsDir ?? resolve(path, '../../..')),
  );
  // The full file has the whole text, but can lack records that the compact one has.
  const byKey = new Map(compact?.map((action) => [action.key, action]));
  for (const action of full) {
    const twin = byKey.get(action.key);
    byKey.set(action.key, twin ? { ...action, result: () => chooseFinishedResult(action, twin) } : action);
  }
  return [...byKey.values()].sort((a, b) => a.calledAt - b.calledAt);
}

function chooseFinishedResult(full: Action, compact: Action): CallResult {
  const ending = full.result();
  if (ending.endedAt !== undefined) return ending;
  const other = compact.result();
  return other.endedAt === undefined ? ending : other;
}

function readFileActions(path: string, brain: string): Action[] {
  const actions: Action[] = [];
  const keys = new Set<string>();
  for (const branch of splitBranches(readSteps(path))) {
    const endings = new CallResults(branch, brain);
    for (const planner of branch.steps
      .filter(({ role }) => role === 'planner')
      .sort((a, b) => a.index - b.index)) {
      for (const [position, call] of planner.calls.entries()) {
        const subject = call.command ?? call.editedPath;
        if (subject === undefined) continue;
        let key = `${planner.index + 1 + position} ${planner.at} ${subject.slice(0, KEY_LENGTH)}`;
        while (keys.has(key)) key += ' again';
        keys.add(key);
        actions.push({ ...call, key, calledAt: planner.at, result: () => endings.of(planner, position) });
      }
    }
  }
  return actions;
}
