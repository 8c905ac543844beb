import { execFileSync, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pluginFolder } from './manifest.ts';
import { stateFolder } from './state.ts';

/** A pid alone can be reused; with its start time it names one process for good. */
export type ProcessIdentity = { pid: number; started: string };

export const identifyProcess = (pid: number): ProcessIdentity => ({ pid, started: startTime(pid) ?? '' });

export function isAlive(identity: ProcessIdentity | undefined): identity is ProcessIdentity {
  return identity !== undefined && startTime(identity.pid) === identity.started;
}

function startTime(pid: number): string | undefined {
  try {
    if (process.platform === 'linux') {
      const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      return fields[0] === 'Z' ? undefined : fields[19];
    }
    process.kill(pid, 0);
    const [program, ...args] =
      process.platform === 'win32'
        ? (['powershell', '-NoProfile', '-Command', `(Get-Process -Id ${pid}).StartTime.Ticks`] as const)
        : (['ps', '-o', 'lstart=', '-p', String(pid)] as const);
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync(program, args, { encoding: 'utf8', env, windowsHide: true }).trim();
  } catch {
    return undefined;
  }
}

/** Starts a worker that outlives this process and its process group, and returns its pid. */
export function spawnWorker(name: 'job' | 'capture' | 'checks', ...args: string[]): number | undefined {
  const worker = spawn(process.execPath, [join(pluginFolder(), 'lib', `${name}-worker.mjs`), ...args], {
    // On Windows, a process whose cwd is in the plugin folder would block an upgrade.
    cwd: homedir(),
    env: { ...process.env, DUALBRAIN_HOME: stateFolder() },
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  });
  // The work is on disk, so the next caller starts it instead.
  worker.on('error', () => {}).unref();
  return worker.pid;
}
