import { join, relative, posix, sep } from 'node:path';
import { readTurns } from '../hosts/antigravity/transcript/turns.ts';
import { hasCode } from '../core/failure.ts';
import { gatherEvidenceAndTree } from '../evidence/gather.ts';
import type { TreeSnapshot } from '../workspace/tree/tree.ts';
import { readChange, type ChangedFile } from '../workspace/change.ts';
import { askGit } from '../workspace/git.ts';
import { loadPolicy } from '../workspace/policy/policy.ts';
import { requireWorkspace, type Workspace } from '../workspace/roots.ts';
import type { Caller } from '../consult/caller.ts';
import {
  gatherAttachments,
  buildChangeSection,
  buildEvidenceSection,
  buildLeftOutSection,
  listOmitted,
  type Material,
} from '../consult/packet/material.ts';
import type { Section } from '../consult/packet/pack.ts';
import type { ConsultRequest } from '../consult/request.ts';
import { readChangeToReview } from './scope.ts';
import {
  buildAgentDocumentSections,
  buildFindingSections,
  buildRuleSections,
  buildRequestSection,
} from './context/background.ts';
import { gapsInCoverage } from './coverage.ts';
import { readFindingsOn } from './findings/store.ts';
import { listMarkedEdits } from '../workspace/marked-edits.ts';
import type { Patch } from './findings/verify.ts';

/** What a review was about, kept with its job so that the verdict can be worked out at any later time. */
export type Subject = {
  base: string;
  branch: string;
  tree: TreeSnapshot;
  /** Relative to the workspace's root. */
  changedFiles: string[];
  patches: Patch[];
  unseen: string[];
  namedOnly: string[];
  /** The ids of the open findings that the reviewer was shown. */
  carried: string[];
};

export async function gatherReview(
  caller: Caller,
  request: ConsultRequest,
): Promise<Material & { subject: Subject }> {
  const { conversation, settings } = caller;
  const workspace = requireWorkspace(caller);
  const turns = conversation ? readTurns(conversation) : [];
  // The snapshot comes first: an edit while the change is being read must count as one made after it.
  const { evidence, tree, outputs } = await gatherEvidenceAndTree(workspace.root, settings, conversation);
  const fromRoot = (path: string): string => posix.join(prefixOf(workspace), path);
  const isWork = ({ path }: ChangedFile): boolean => !outputs.has(fromRoot(path));
  const [change, attached, marked, branch = 'HEAD'] = await Promise.all([
    readChangeToReview(workspace, {
      base: request.base,
      conversation,
      conversationStart: turns[0]?.startedAt,
      isWork,
    }),
    gatherAttachments(caller, request.files),
    listMarkedEdits(workspace.root),
    askGit(workspace.folder, ['symbolic-ref', '--quiet', '--short', 'HEAD']),
  ]);
  const policy = loadPolicy(workspace, change.baseCommit);
  const work = change.files.filter(isWork);
  const findings = readFindingsOn(workspace.root, branch);
  const shown = buildChangeSection(change, request);
  const withheld = [...listOmitted(change), ...attached.withheld];
  const shared = settings.shareConversation ? conversation : undefined;
  const keptHome =
    conversation && !shared ? ['The user’s words and the agent’s documents: kept at home by a setting'] : [];

  const sections = [
    ...(shared ? buildRequestSection(turns.map((turn) => turn.request)) : []),
    ...(conversation ? [] : promptSection('What the user asked for', request.prompt)),
    shown,
    ...attached.sections,
    buildEvidenceSection(policy, evidence),
    ...(conversation ? promptSection('The agent’s claims, to be checked', request.prompt) : []),
    ...(shared ? buildAgentDocumentSections(shared) : []),
    ...(await buildRuleSections(workspace, change.baseCommit)),
    ...buildFindingSections(findings),
    ...buildLeftOutSection(withheld, keptHome),
  ];
  const subject: Subject = {
    base: change.base,
    branch,
    tree: tree.snapshot,
    changedFiles: work.flatMap(({ path, oldPath }) => [path, oldPath ?? []].flat()).map(fromRoot),
    patches: change.files.map(({ path, oldPath, patch }) => ({ path, oldPath, patch })),
    unseen: gapsInCoverage(work, {
      paged: shown.paged,
      elsewhere: (await changedElsewhere(workspace, change.baseCommit)).filter((path) => !outputs.has(path)),
      marked: marked.filter(({ path }) => !policy.refusal(join(workspace.root, path))),
    }),
    namedOnly: work.filter(({ omitted }) => omitted).map(({ path }) => path),
    carried: findings.filter(({ status }) => status === 'open').map(({ id }) => id),
  };
  return { sections, withheld, warnings: change.warnings, baseCommit: change.baseCommit, subject };
}

const promptSection = (title: string, text: string): Section[] =>
  text.trim() ? [{ title, text, quoted: 'text' }] : [];

const prefixOf = ({ root, folder }: Workspace): string => relative(root, folder).replaceAll(sep, '/');

/** Choosing a subfolder as the workspace must not hide the rest of a change from the verdict. */
async function changedElsewhere(workspace: Workspace, base: string | undefined): Promise<string[]> {
  if (workspace.folder === workspace.root) return [];
  const whole = await readChange(
    { ...workspace, folder: workspace.root },
    { base, fromEmpty: base === undefined },
  ).catch((error: unknown) => {
    if (hasCode(error, 'not-a-repository', 'bad-base')) return { files: [] };
    throw error;
  });
  return whole.files.map(({ path }) => path).filter((path) => !path.startsWith(`${prefixOf(workspace)}/`));
}
