// Findings that dualbrain raises itself, where a change could make its own checks pass by weakening them. They
// are worked out afresh for each review, go out in its first message, and need the reviewer's ruling.
import { join } from 'node:path';
import { findChecks } from '../../checks/find.ts';
import { getShareableOutput } from '../../evidence/display/shareable-output.ts';
import { isDocumentation } from '../../evidence/documentation.ts';
import { askGit } from '../../workspace/git.ts';
import { toRelativeName } from '../../workspace/paths.ts';
import type { Finding } from '../findings/file.ts';
import { replaceRaisedFindings } from '../findings/store.ts';
import type { ReportedFinding } from '../reply/findings.ts';
import type { Subject } from '../subject.ts';
import { findAlteredChecks } from './altered-checks.ts';
import { findBrokenTests } from './broken-tests.ts';
import { findDroppedTests } from './dropped-tests.ts';
import { findTestEdits } from './test-edits.ts';

const RAISER = 'dualbrain';

export const isRaisedByDualbrain = ({ raisedBy }: Pick<Finding, 'raisedBy'>): boolean =>
  raisedBy.includes(RAISER);

/** The open findings on this change. One that was withdrawn or dismissed before is not raised again. */
export async function raiseFindings(subject: Subject): Promise<Finding[]> {
  const { workspace, change, paths, request } = subject;
  const folder = toRelativeName(workspace.root, workspace.folder);
  const found = [...(await findWeakenings(subject)), ...(await findBrokenTests(subject))].map((finding) => ({
    ...finding,
    verified: true,
    raisedBy: [RAISER],
  }));
  const context = { folder, baseCommit: change.baseCommit, files: paths };
  const stored = await replaceRaisedFindings(workspace.root, context, found, {
    raiser: RAISER,
    isDryRun: request.isDryRun,
  });
  return stored.filter(({ status }) => status === 'open');
}

async function findWeakenings({
  caller,
  workspace,
  change,
  work,
  paths,
  evidence,
  tree,
  policy,
}: Subject): Promise<ReportedFinding[]> {
  const { root, folder } = workspace;
  if (paths.every(isDocumentation)) return [];
  const [{ altered }, baseTime] = await Promise.all([
    findChecks(root, caller.settings, change.baseCommit, tree.listing),
    change.baseCommit && askGit(root, ['show', '--no-patch', '--format=%ct', change.baseCommit]),
  ]);
  const fromFolder = (path: string): string => toRelativeName(folder, join(root, path));
  const edits = findTestEdits(work);
  const isNamedByEdit = (name: string): boolean =>
    edits.some(({ problem }) => problem.includes(JSON.stringify(name)));
  // A finding quotes a manifest or a test's name, which is subject to the file policy like any other text.
  const shareableRuns = evidence.filter((run) => getShareableOutput(policy, run) !== undefined);
  const alteredHere = altered
    .filter(({ file }) => paths.includes(file))
    .map((check) =>
      policy.refusal(join(root, check.file)) ? { ...check, before: '…', after: check.after && '…' } : check,
    );
  return [
    ...edits,
    ...(await findDroppedTests(root, shareableRuns, Number(baseTime ?? 0) * 1000, isNamedByEdit)),
    ...findAlteredChecks(alteredHere, fromFolder),
  ];
}
