import { findChecks } from '../checks/find.ts';
import { readCheckStatuses } from '../checks/status.ts';
import type { Settings } from '../core/settings-schema.ts';
import type { EvidenceAndTree } from '../evidence/gather.ts';
import type { RunRuleFacts } from '../verdict/facts.ts';
import { getWorkspaceRules } from '../workspace/rules.ts';

/** Gathers what the verdict's rules about runs need, for a change to `changedFiles` since `baseCommit`. */
export async function readRunFacts(
  { evidence, tree }: EvidenceAndTree,
  settings: Settings,
  { changedFiles, baseCommit }: { changedFiles: string[]; baseCommit?: string },
): Promise<RunRuleFacts> {
  const project = await findChecks(tree.root, settings, baseCommit, tree.listing);
  const ownAttempts = readCheckStatuses(tree.root, project.checks, evidence).filter(
    ({ state, why, run }) => !run && (state === 'running' || why !== undefined),
  );
  return { evidence, changedFiles, rules: getWorkspaceRules(tree.root, settings), project, ownAttempts };
}
