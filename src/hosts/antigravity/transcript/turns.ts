import { digest } from '../../../core/digest.ts';
import { transcriptFiles, type Conversation } from '../../../conversations/store.ts';
import { splitBranches, type Branch } from './branches.ts';
import { readSteps, type Step } from './steps.ts';

/** One request of the user's and what came of it, not yet redacted. */
export type Turn = {
  /** The same on every reading of the transcript. */
  key: string;
  request: string;
  /** Empty until the agent has answered, and for a turn that was cancelled. */
  answer: string;
  startedAt: number;
  /** What the edit tools wrote, as the host spells it: absolute paths, as a rule. */
  editedFiles: string[];
};

/** The turns that were not undone, oldest first. A subagent has none, since no user speaks to it. */
export function readTurns(conversation: Conversation): Turn[] {
  const [full = [], compact = []] = transcriptFiles(conversation).map(readFileTurns);
  // The full file has the whole text, but can lack records that the compact one has.
  const fuller = lastStart(compact) > lastStart(full) ? compact : full;
  const uncut = new Map(full.filter(({ answer }) => answer !== '').map((turn) => [turn.key, turn]));
  return fuller.map((turn) => uncut.get(turn.key) ?? turn);
}

const lastStart = (turns: Turn[]): number => turns.at(-1)?.startedAt ?? 0;

function readFileTurns(path: string): Turn[] {
  const turns: Turn[] = [];
  for (const branch of splitBranches(readSteps(path))) {
    const kept = branch.steps.filter(({ index }) => index < branch.undoneFrom);
    for (const step of kept.sort((a, b) => a.index - b.index)) {
      const turn = turns.at(-1);
      if (step.role === 'user') turns.push(openTurn(step));
      else if (step.role === 'planner' && turn) {
        turn.answer = step.calls.length === 0 ? step.content().trim() || turn.answer : '';
        turn.editedFiles.push(...listEditedFiles(step, branch));
      }
    }
  }
  return turns.map((turn) => ({ ...turn, editedFiles: [...new Set(turn.editedFiles)] }));
}

function openTurn(step: Step): Turn {
  const content = step.content();
  const tagged = /<USER_REQUEST>([^]*?)<\/USER_REQUEST>(?=\s*(?:<[A-Z_]+>|$))/.exec(content)?.[1];
  const request = tagged ?? content.replace(/<\/?USER_REQUEST>|<ADDITIONAL_METADATA>[^]*/g, '');
  return {
    key: digest([step.index, step.at]),
    request: request.trim(),
    answer: '',
    startedAt: step.at,
    editedFiles: [],
  };
}

function listEditedFiles(planner: Step, branch: Branch): string[] {
  return planner.calls.flatMap(({ editedPath }, position) =>
    editedPath && branch.resultOf(planner, position)?.status === 'DONE' ? editedPath : [],
  );
}
