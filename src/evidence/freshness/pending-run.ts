import type { TreeSnapshot } from '../../workspace/tree/tree.ts';
import type { Run } from '../run.ts';

/** Something that the agent did, with bounds on when. Paths are relative to the root. */
export type FileAction = {
  startedAt: number;
  endedBy: number;
  /** The line of a command that is no test run. */
  command?: string;
  edited?: string;
  couldLeave?: (text: string) => boolean;
  /** What a command such as `rm` or `mv` named. */
  removed: string[];
};

/** A run that is about to enter the ledger, with what is known of its timing. */
export type PendingRun = {
  run: Run;
  /** It started between `run.startedAt` and this: a transcript gives only the second. */
  startedBy: number;
  endedBy: number;
  /** The tree just before it started, where dualbrain started it. */
  before?: TreeSnapshot;
  /** The parts of its line that are not tests, and may have changed files. */
  nonTestText: string;
  /** What the same agent did before and after it, in order. */
  neighbours: () => { earlier: FileAction[]; later: FileAction[] };
};

export const noNeighbours = (): { earlier: FileAction[]; later: FileAction[] } => ({
  earlier: [],
  later: [],
});
