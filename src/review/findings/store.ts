import * as v from 'valibot';
import { digest } from '../../core/digest.ts';
import { Failure } from '../../core/failure.ts';
import { withLock } from '../../core/lock.ts';
import { defineStateFile } from '../../core/state-file.ts';
import { workspaceStatePath } from '../../workspace/roots.ts';
import type { ReportedFinding, Ruling } from '../reply/findings.ts';

export type CheckedFinding = ReportedFinding & { verified: boolean };

const findingShape = v.object({
  /** Unique in its workspace. */
  id: v.string(),
  severity: v.picklist(['critical', 'major', 'minor']),
  file: v.string(),
  line: v.nullable(v.number()),
  quote: v.string(),
  problem: v.string(),
  fix: v.string(),
  verified: v.boolean(),
  branch: v.string(),
  status: v.picklist(['open', 'fixed', 'withdrawn', 'dismissed']),
  /** The job that raised it. */
  raisedBy: v.string(),
});
/** `issued` is the number in the latest id. */
const storeShape = v.object({ findings: v.array(findingShape), issued: v.number() });
const storeFile = defineStateFile(storeShape);

export type Finding = v.InferInput<typeof findingShape>;
type FindingStore = v.InferInput<typeof storeShape>;

const CLOSED_KEPT = 500;

const storePath = (root: string): string => workspaceStatePath(root, 'findings.json');
const readStore = (root: string): FindingStore =>
  storeFile.read(storePath(root)) ?? { findings: [], issued: 0 };

export const readFindingsOn = (root: string, branch: string): Finding[] =>
  readStore(root).findings.filter((finding) => finding.branch === branch);

function updateStore<T>(root: string, change: (store: FindingStore) => T): Promise<T> {
  return withLock(`findings-${digest(root)}`, () => {
    const store = readStore(root);
    const result = change(store);
    const forgotten = new Set(
      store.findings.filter(({ status }) => status !== 'open').slice(0, -CLOSED_KEPT),
    );
    storeFile.write(storePath(root), {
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
  findings: CheckedFinding[];
  rulings: Ruling[];
};

/** Stores a review's findings and rulings. A finding with no ruling stays open. Repeating this adds nothing. */
export function recordFindings(
  root: string,
  { jobId, branch, carried, findings, rulings }: ReviewOutcome,
): Promise<void> {
  return updateStore(root, (store) => {
    for (const finding of store.findings.filter(
      ({ id, status }) => carried.includes(id) && status === 'open',
    )) {
      finding.status = rulings.findLast(({ id }) => id === finding.id)?.status ?? 'open';
    }
    for (const finding of findings) {
      const isKnown = store.findings.some(
        (known) =>
          known.branch === branch &&
          ['open', 'dismissed'].includes(known.status) &&
          isSameFinding(known, finding),
      );
      if (!isKnown)
        store.findings.push({
          id: `F${++store.issued}`,
          ...finding,
          branch,
          status: 'open',
          raisedBy: jobId,
        });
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
