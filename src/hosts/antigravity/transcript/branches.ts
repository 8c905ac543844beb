import type { Step } from './steps.ts';

/** Undo and retry keep the old lines and append a branch that reuses their indexes. */
export class Branch {
  readonly steps: Step[] = [];
  /** The index from which a later branch took over. */
  undoneFrom = Infinity;
  /** The user input or model response with the highest index. */
  lastMessage?: Step;
  #lastResponse?: Step;
  readonly #byIndex = new Map<number, Step[]>();
  readonly #rewindsBefore: Map<Step, number>;

  constructor(rewinds: Map<Step, number>) {
    this.#rewindsBefore = rewinds;
  }

  add(step: Step): void {
    this.steps.push(step);
    this.#byIndex.set(step.index, [...this.#listAt(step.index), step]);
    if (isMessage(step) && step.index >= (this.lastMessage?.index ?? 0)) this.lastMessage = step;
    if (step.role === 'planner' && step.index >= (this.#lastResponse?.index ?? 0)) this.#lastResponse = step;
  }

  isRewoundBy(step: Step): boolean {
    if (!isMessage(step) || !this.lastMessage) return false;
    const taken = this.#listAt(step.index).some(({ role }) => role === step.role);
    return taken || goesBackOver(step, this.#lastResponse) || goesBackOver(step, this.lastMessage);
  }

  /** Whether `later` can follow from `step`, with no rewind between them. */
  follows(step: Step, later: Step): boolean {
    return (
      later.index > step.index &&
      later.at >= step.at &&
      this.#rewindsBefore.get(later) === this.#rewindsBefore.get(step)
    );
  }

  /** There are no call ids: the result of call k is k + 1 steps later. If two results have that index, neither counts. */
  findResult(planner: Step, position: number): Step | undefined {
    const slot = planner.index + 1 + position;
    for (let index = planner.index + 1; index < slot; index++) {
      if (this.#listAt(index).some(isMessage)) return undefined;
    }
    const results = this.#listAt(slot).filter(
      (step) => step.role === 'result' && this.follows(planner, step),
    );
    const [only, second] = results.length > 1 ? results.filter(({ status }) => status === 'DONE') : results;
    return second ? undefined : only;
  }

  #listAt(index: number): Step[] {
    return this.#byIndex.get(index) ?? [];
  }
}

const isMessage = ({ role }: Step): boolean => role === 'user' || role === 'planner';

/**
 * Whether `step` shows that `earlier` was undone. A message typed while the agent works gets the next free index but
 * keeps the time of typing, so steps with lower indexes may well come after it. Only the reuse of its own index counts.
 */
function goesBackOver(step: Step, earlier: Step | undefined): boolean {
  if (!earlier || step.at <= earlier.at) return false;
  return earlier.role === 'user' ? step.index === earlier.index : step.index <= earlier.index;
}

export function splitBranches(steps: Step[]): Branch[] {
  const rewinds = countRewinds(steps);
  let current = new Branch(rewinds);
  const branches = [current];
  for (const step of steps) {
    if (current.isRewoundBy(step)) {
      for (const branch of branches) branch.undoneFrom = Math.min(branch.undoneFrom, step.index);
      branches.push((current = new Branch(rewinds)));
    }
    current.add(step);
  }
  return branches;
}

/** Counts the rewinds before each step. Lines can be lost or out of order, so this goes by time and not by file order. */
function countRewinds(steps: Step[]): Map<Step, number> {
  const rewinds = new Map<Step, number>();
  let rewindCount = 0;
  let latest: Partial<Record<Step['role'], Step>> = {};
  for (const step of steps.toSorted((a, b) => a.at - b.at || a.index - b.index)) {
    if (step.role !== 'message' && (goesBackOver(step, latest.planner) || goesBackOver(step, latest.user))) {
      rewindCount++;
      latest = {};
    }
    latest[step.role] = step;
    rewinds.set(step, rewindCount);
  }
  return rewinds;
}
