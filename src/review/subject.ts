import { posix } from 'node:path';
import type { Caller } from '../consult/caller.ts';
import type { ConsultRequest } from '../consult/mode.ts';
import type { Turn } from '../conversations/conversation.ts';
import { gatherEvidenceAndTree, type EvidenceAndTree } from '../evidence/gather.ts';
import { readTurns } from '../hosts/registry.ts';
import type { BasedChange } from '../workspace/based-change.ts';
import type { ChangedFile } from '../workspace/change.ts';
import { toRelativeName } from '../workspace/paths.ts';
import { loadPolicy, type Policy } from '../workspace/policy/policy.ts';
import { requireWorkspace, type Workspace } from '../workspace/roots.ts';
import { readChangeToReview } from './scope.ts';

/** What a review is about, read once for all the steps that prepare it. */
export type Subject = EvidenceAndTree & {
  caller: Caller;
  request: ConsultRequest;
  workspace: Workspace;
  turns: Turn[];
  policy: Policy;
  change: BasedChange;
  /** The change's files, less those that the tests wrote. */
  work: ChangedFile[];
  /** The paths of `work`, relative to the root, with both names of a renamed file. */
  paths: string[];
};

export async function readSubject(caller: Caller, request: ConsultRequest): Promise<Subject> {
  const { conversation, settings } = caller;
  const workspace = requireWorkspace(caller);
  const turns = conversation ? readTurns(conversation) : [];
  // The snapshot comes first: an edit while the change is being read must count as one made after it.
  const gathered = await gatherEvidenceAndTree(workspace.root, settings, conversation);
  const isWork = ({ path }: ChangedFile): boolean => !gathered.outputs.has(toRootPath(workspace, path));
  const change = await readChangeToReview(workspace, {
    base: request.base,
    conversation,
    conversationStart: turns[0]?.startedAt,
    isWork,
  });
  const work = change.files.filter(isWork);
  const policy = loadPolicy(workspace, change.baseCommit);
  const paths = listRootPaths(workspace, work);
  return { ...gathered, caller, request, workspace, turns, policy, change, work, paths };
}

/** A change names its files from the reviewed folder. Runs, trees and verdicts name them from the root. */
export const toRootPath = ({ root, folder }: Workspace, path: string): string =>
  posix.join(toRelativeName(root, folder), path);

export const listRootPaths = (workspace: Workspace, files: ChangedFile[]): string[] =>
  files
    .flatMap(({ path, oldPath }) => [path, oldPath ?? []].flat())
    .map((path) => toRootPath(workspace, path));
