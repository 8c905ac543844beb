import { defaultWorkspaceRules, type Settings, type WorkspaceRules } from '../core/settings-schema.ts';
import { realFolder } from './folders.ts';

/** The user's rules for a verdict in this workspace. They are in the settings, where a change cannot alter them. */
export function getWorkspaceRules(root: string, { workspaces }: Settings): WorkspaceRules {
  const [, rules] = Object.entries(workspaces).find(([folder]) => realFolder(folder) === root) ?? [];
  return rules ?? defaultWorkspaceRules();
}
