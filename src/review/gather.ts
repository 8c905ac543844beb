import { join, posix, relative, sep } from 'node:path';
import type { Caller } from '../consult/caller.ts';
import type { ConsultRequest, Material } from '../consult/mode.ts';
import type { Section } from '../consult/packet/pack.ts';
import {
  buildChangeSection,
  buildEvidenceSection,
  buildLeftOutSection,
  gatherAttachments,
  listOmitted,
} from '../consult/packet/sections.ts';
import { hasCode } from '../core/failure.ts';
import { gatherEvidenceAndTree } from '../evidence/gather.ts';
import { readTurns } from '../hosts/registry.ts';
import { readChange, type ChangedFile } from '../workspace/change.ts';
import { askGit } from '../workspace/git.ts';
import { listMarkedEdits } from '../workspace/marked-edits.ts';
import { loadPolicy } from '../workspace/policy/policy.ts';
import { requireWorkspace, type Workspace } from '../workspace/roots.ts';
import {
  buildAgentDocumentSections,
  buildFindingSections,
  buildRequestSection,
} from './context/background.ts';
import { buildContextSections } from './context/context.ts';
import { findCoverageGaps } from './coverage.ts';
import { readFindingsOn } from './findings/store.ts';
import { writeReview, type Review } from './record.ts';
import { readChangeToReview } from './scope.ts';

/** Reads the change and all that goes with it, and prepares the review's record. */
export async function gatherReview(caller: Caller, request: ConsultRequest): Promise<Material> {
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
  const unshared =
    conversation && !shared
      ? ['The user’s words and the agent’s documents: not sent, because of a setting']
      : [];

  const sections = [
    ...(shared ? buildRequestSection(turns.map((turn) => turn.request)) : []),
    ...(conversation ? [] : promptSection('What the user asked for', request.prompt)),
    shown,
    ...attached.sections,
    buildEvidenceSection(policy, evidence),
    ...(conversation ? promptSection('The agent’s claims, to be checked', request.prompt) : []),
    ...(shared ? buildAgentDocumentSections(shared) : []),
    ...buildFindingSections(findings),
    ...buildLeftOutSection(withheld, unshared),
  ];
  const source = { caller, workspace, policy, sent: change, isPaged: shown.paged };
  sections.push(...(await buildContextSections(sections, source)));
  const files = work.flatMap(({ path, oldPath }) => [path, oldPath ?? []].flat()).map(fromRoot);
  const patches = change.files.map(({ path, oldPath, patch }) => ({ path, oldPath, patch }));
  const gaps = findCoverageGaps(work, {
    paged: shown.paged,
    elsewhere: (await changedElsewhere(workspace, change.baseCommit)).filter((path) => !outputs.has(path)),
    marked: marked.filter(({ path }) => !policy.refusal(join(workspace.root, path))),
  });
  const review: Review = {
    workspace,
    change: { base: change.base, branch, files, patches },
    tree: tree.snapshot,
    coverage: { gaps, namedOnly: work.filter(({ omitted }) => omitted).map(({ path }) => path) },
    carried: findings.filter(({ status }) => status === 'open').map(({ id }) => id),
    parts: [{ files }],
  };
  return {
    sections,
    withheld,
    warnings: change.warnings,
    baseCommit: change.baseCommit,
    fromEmpty: change.baseCommit === undefined,
    title: `against ${change.base}`,
    save: (jobId) => writeReview(jobId, review),
  };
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
