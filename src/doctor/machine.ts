import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { installFolder } from '../hosts/antigravity/install.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { manifest } from '../core/manifest.ts';
import { isObject, parseObject, readIfPresent, statePath } from '../core/state.ts';
import { formatDuration } from '../core/text.ts';

// The first with `--end-of-options` in every command that we use.
const LEAST_GIT = '2.30';

const isAtLeast = (version: string, least: string): boolean =>
  version.localeCompare(least, 'en', { numeric: true }) >= 0;

/** The host runs whichever `node` is on its PATH, so that is the one to check. */
export const checkNode = (): Promise<Diagnosis> => checkProgram('Node', 'node', manifest.node);
export const checkGit = (): Promise<Diagnosis> => checkProgram('git', 'git', LEAST_GIT);

async function checkProgram(name: string, program: string, least: string): Promise<Diagnosis> {
  const answer = await promisify(execFile)(program, ['--version'], { windowsHide: true }).catch(
    () => undefined,
  );
  const [version] = answer?.stdout.match(/\d+(\.\d+)+/) ?? [];
  if (version && isAtLeast(version, least))
    return { name, state: 'ok', detail: `${version} on ${process.platform} ${process.arch}` };
  return {
    name,
    state: 'failed',
    detail: version ? `${version} is too old` : 'not on PATH',
    remedy: `Install ${name} ${least} or later.`,
  };
}

export function checkHookActivity(): Diagnosis[] {
  return ['PreInvocation', 'Stop'].map((event) => {
    const name = `${event} hook`;
    const fired = statSync(statePath('hooks', event), { throwIfNoEntry: false })?.mtimeMs;
    if (fired) return { name, state: 'ok', detail: `last fired ${formatDuration(Date.now() - fired)} ago` };
    const remedy =
      'Restart Antigravity and finish one turn. Where hooks do not run, as perhaps in the IDE, use `dualbrain allow DIR`.';
    return { name, state: 'note', detail: 'has never fired', remedy };
  });
}

export function checkEnabled(): Diagnosis[] {
  const path = join(dirname(dirname(installFolder())), 'config.json');
  const { plugins } = parseObject(readIfPresent(path) ?? '') ?? {};
  const ours = isObject(plugins) ? plugins[manifest.name] : undefined;
  if (!isObject(ours) || ours.enabled !== false) return [];
  return [
    {
      name: 'Plugin',
      state: 'failed',
      detail: `disabled in ${path}`,
      remedy: 'Run `agy plugin enable dualbrain`.',
    },
  ];
}
