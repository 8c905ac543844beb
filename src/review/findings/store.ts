import { digest } from '../../core/digest.ts';
import { Failure } from '../../core/failure.ts';
import { withLock } from '../../core/lock.ts';
import { readState, writeState } from '../../core/state.ts';
import { workspaceStatePath } from '../../workspace/roots.ts';
import type { ReportedFinding, Ruling } from '../reply/findings.ts';

export type CheckedFinding = ReportedFinding & { verified: boolean };

export type Finding = CheckedFinding & {
  /** Unique in its workspace. */
  id: string;
  branch: string;
  status: Ruling['status'] | 'dismissed';
  /** The job that raised it. */
  raisedBy: string;
};

type FindingStore = { findings: Finding[]; issued: number };

const CLOSED_KEPT = 500;

const storePath = (root: string): string => workspaceStatePath(root, 'findings.json');
const readStore = (root: string): FindingStore =>
  readState<FindingStore>(storePath(root)) ?? { findings: [], issued: 0 };

export const readFindingsOn = (root: string, branch: string): Finding[] =>
  readStore(root).findings.filter((finding) => finding.branch === branch);

function updateStore<T>(root: string, change: (store: FindingStore) => T): Promise<T> {
  return withLock(`findings-${digest(root)}`, () => {
    const store = readStore(root);
    const result = change(store);
    const forgotten = new Set(
      store.findings.filter(({ status }) => status !== 'open').slice(0, -CLOSED_KEPT),
    );
    writeState(storePath(root), {
      ...store,
      findings: store.findings.filter((finding) => !forgotten.has(finding)),
    });
    return result;
  });
}

type ReviewOutcome = {
  jobId: string;
  branch: string;
  carried: string[];
  claims: CheckedFinding[];
  rulings: Ruling[];
};

/** Enters a review's findings. One that the reviewer passes over stays open. Entering a review twice does no harm. */
export function recordFindings(
  root: string,
  { jobId, branch, carried, claims, rulings }: ReviewOutcome,
): Promise<void> {
  return updateStore(root, (store) => {
    for (const finding of store.findings.filter(
      ({ id, status }) => carried.includes(id) && status === 'open',
    )) {
      finding.status = rulings.findLast(({ id }) => id === finding.id)?.status ?? 'open';
    }
    for (const claim of claims) {
      const isKnown = store.findings.some(
        (known) =>
          known.branch === branch &&
          ['open', 'dismissed'].includes(known.status) &&
          isSameFinding(known, claim),
      );
      if (!isKnown)
        store.findings.push({ id: `F${++store.issued}`, ...claim, branch, status: 'open', raisedBy: jobId });
    }
  });
}

function isSameFinding(a: ReportedFinding, b: ReportedFinding): boolean {
  return a.file === b.file && a.quote === b.quote && a.problem === b.problem && a.severity === b.severity;
}

/** The user's way to close a finding. */
export function dismissFinding(root: string, id: string): Promise<Finding> {
  return updateStore(root, ({ findings }) => {
    const finding = findings.find((candidate) => candidate.id === id.toUpperCase());
    if (finding) return Object.assign(finding, finding.status === 'open' && { status: 'dismissed' });
    const open = findings.filter(({ status }) => status === 'open').map((one) => one.id);
    throw new Failure('not-found', `This workspace has no finding ${id}.`, {
      next:
        open.length > 0
          ? `The open ones are ${open.join(', ')}.`
          : 'None is open here; run this in the reviewed workspace.',
    });
  });
}
