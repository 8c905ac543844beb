import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { Failure, messageOf } from '../../core/failure.ts';
import { renamePatiently } from '../../core/files.ts';
import { manifest, pluginFolder } from '../../core/manifest.ts';
import { checkPlugin } from './self-check.ts';

export const installFolder = (): string => join(homedir(), '.gemini', 'config', 'plugins', manifest.name);

/** Copies the running build into place. The old install goes only once the new one has passed its check there. */
export async function installPlugin(): Promise<void> {
  const target = installFolder();
  mkdirSync(dirname(target), { recursive: true });
  // Beside `plugins/`, where the host does not look, and on the same disk, so that renames are atomic.
  const stage = mkdtempSync(join(dirname(dirname(target)), `.${manifest.name}-install-`));
  const [fresh, old] = [join(stage, 'new'), join(stage, 'old')];
  let placed = false;
  try {
    for (const file of manifest.files)
      cpSync(join(pluginFolder(), file), join(fresh, file), { recursive: true });
    chmodSync(join(fresh, 'bin', manifest.name), 0o755);
    await requireWorking(fresh);
    if (existsSync(target)) renamePatiently(target, old);
    renamePatiently(fresh, target);
    placed = true;
    await requireWorking(target);
  } catch (error) {
    if (placed) renamePatiently(target, fresh);
    if (existsSync(old)) renamePatiently(old, target);
    throw new Failure(
      'install-failed',
      `The install failed, and any earlier one is untouched: ${messageOf(error)}`,
      {
        next: 'Quit Antigravity if it holds the folder open, then run ./install.sh again.',
        cause: error,
      },
    );
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

async function requireWorking(folder: string): Promise<void> {
  const failed = (await checkPlugin(folder)).find((check) => check.state === 'failed');
  if (failed) throw new Error(`${failed.name}: ${failed.detail}`);
}

export function removePlugin(): void {
  rmSync(installFolder(), { recursive: true, force: true });
}
