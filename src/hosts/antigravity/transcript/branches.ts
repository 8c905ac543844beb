import type { Step } from './steps.ts';

/** Undo and retry keep the old lines and append a branch that reuses their indexes. */
export class Branch {
  readonly steps: Step[] = [];
  /** The index from which a later branch took over. */
  undoneFrom = Infinity;
  /** The user input or model response that is furthest on. */
  lead?: Step;
  readonly #byIndex = new Map<number, Step[]>();
  readonly #eras: Map<Step, number>;

  constructor(rewinds: Map<Step, number>) {
    this.#eras = rewinds;
  }

  add(step: Step): void {
    this.steps.push(step);
    this.#byIndex.set(step.index, [...this.#at(step.index), step]);
    if (isLead(step) && step.index >= (this.lead?.index ?? 0)) this.lead = step;
  }

  isRewoundBy(step: Step): boolean {
    if (!isLead(step) || !this.lead) return false;
    const taken = this.#at(step.index).some(({ role }) => role === step.role);
    return taken || (step.index <= this.lead.index && step.at > this.lead.at);
  }

  /** Whether `later` can follow from `step`, with no rewind between them. */
  follows(step: Step, later: Step): boolean {
    return later.index > step.index && later.at >= step.at && this.#eras.get(later) === this.#eras.get(step);
  }

  /** There are no call ids: the result of call k is k + 1 steps later. Of two rival results, neither counts. */
  resultOf(planner: Step, position: number): Step | undefined {
    const slot = planner.index + 1 + position;
    for (let index = planner.index + 1; index < slot; index++) {
      if (this.#at(index).some(isLead)) return undefined;
    }
    const results = this.#at(slot).filter((step) => step.role === 'result' && this.follows(planner, step));
    const [only, rival] = results.length > 1 ? results.filter(({ status }) => status === 'DONE') : results;
    return rival ? undefined : only;
  }

  #at(index: number): Step[] {
    return this.#byIndex.get(index) ?? [];
  }
}

const isLead = ({ role }: Step): boolean => role === 'user' || role === 'planner';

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

/** Counts the rewinds before each step by the clock, which still tells when lines are lost or out of order. */
function countRewinds(steps: Step[]): Map<Step, number> {
  const rewinds = new Map<Step, number>();
  let rewindCount = 0;
  let lead: Step | undefined;
  for (const step of steps.toSorted((a, b) => a.at - b.at || a.index - b.index)) {
    if (lead && step.index <= lead.index && step.at > lead.at && step.role !== 'message') {
      rewindCount++;
      lead = undefined;
    }
    if (isLead(step)) lead = step;
    rewinds.set(step, rewindCount);
  }
  return rewinds;
}
