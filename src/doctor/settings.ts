import { chooseBackend } from '../backends/traits.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { configPath } from '../core/config-file.ts';
import { asFailure } from '../core/failure.ts';
import type { Settings } from '../core/settings.ts';
import { explainRefusal } from '../workspace/explain-refusal.ts';
import { realFolder, keepPossibleRoots } from '../workspace/folders.ts';

const fault = (detail: string, remedy?: string): Diagnosis => ({
  name: 'Settings',
  state: 'failed',
  detail,
  remedy,
});

/** Finds the settings that are well formed, and still cannot do what the user meant. */
export function checkSettings(settings: Settings): Diagnosis[] {
  const faults = [...checkDefaultBackend(settings), ...checkCeiling(settings), ...checkRuleFolders(settings)];
  return faults.length > 0 ? faults : [{ name: 'Settings', state: 'ok', detail: configPath() }];
}

function checkDefaultBackend(settings: Settings): Diagnosis[] {
  try {
    chooseBackend(settings);
    return [];
  } catch (error) {
    const { message, next } = asFailure(error);
    return [fault(message, next)];
  }
}

function checkCeiling(settings: Settings): Diagnosis[] {
  if (settings.workspace === undefined || keepPossibleRoots([settings.workspace]).length > 0) return [];
  return [fault(explainRefusal({}, settings, undefined).why, 'Point it at the project, or unset it.')];
}

function checkRuleFolders({ workspaces }: Settings): Diagnosis[] {
  return Object.keys(workspaces)
    .filter((folder) => !realFolder(folder))
    .map((folder) =>
      fault(
        `"workspaces" names ${folder}, which is no folder, so its rules apply nowhere.`,
        `Correct or remove it in ${configPath()}.`,
      ),
    );
}
