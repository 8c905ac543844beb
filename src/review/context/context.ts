import type { Caller } from '../../consult/caller.ts';
import type { Section } from '../../consult/packet/pack.ts';
import type { Change } from '../../workspace/change.ts';
import type { Policy } from '../../workspace/policy/policy.ts';
import type { Workspace } from '../../workspace/roots.ts';
import { buildCommitSections, buildFileListSections } from './overview.ts';
import { buildPlanSections } from './plan.ts';
import { buildRuleSections } from './rules.ts';
import { buildUnchangedCodeSections, measureContextRoom } from './unchanged-code.ts';

export type ContextSource = {
  caller: Caller;
  workspace: Workspace;
  policy: Policy;
  /** Only the files that this chat is sent. */
  sent: Pick<Change, 'baseCommit' | 'files'>;
  /** The last commit of the change, if that is not HEAD. */
  head?: string;
  /** The caller chose a page of the diff to keep the packet small, so no code is added. */
  isPaged?: boolean;
};

/** The sections that follow the `plain` ones in one chat's packet. */
export async function buildContextSections(
  plain: Section[],
  { caller: { conversation, settings }, workspace, policy, sent, head, isPaged }: ContextSource,
): Promise<Section[]> {
  const [commits, rules] = await Promise.all([
    buildCommitSections(workspace, sent.files, sent.baseCommit, head),
    buildRuleSections(workspace, sent.baseCommit, sent.files),
  ]);
  const plan =
    conversation && settings.shareConversation ? buildPlanSections(conversation.id, workspace.root) : [];
  const overview = [...buildFileListSections(sent.files), ...commits, ...plan];
  const room = isPaged ? 0 : measureContextRoom([...plain, ...rules], overview, settings);
  return [...overview, ...rules, ...(await buildUnchangedCodeSections(workspace, policy, sent.files, room))];
}
