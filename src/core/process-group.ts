import { spawn, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';

/** Waits for its stdin to close, then asks the group to end, gives it two seconds, and forces it. */
const GUARD_SCRIPT = `read -r _
kill -s TERM -- "-$1" || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 0.2; kill -s 0 -- "-$1" || exit; done
kill -s KILL -- "-$1"`;

type Leader = Pick<ChildProcess, 'pid' | 'exitCode' | 'signalCode'>;

/**
 * How to start a program that `guardGroup` can end. On POSIX, `detached` gives it a process group. On Windows it
 * would take its console away, and each console program that it starts would then open a window of its own.
 */
export const groupOptions = { detached: process.platform !== 'win32', windowsHide: true };

/** Ties a program and all that it starts to this process, and returns the function that ends them. */
export const guardGroup = (leader: Leader): (() => Promise<void>) =>
  process.platform === 'win32' ? () => endWindowsTree(leader) : startGuard(leader);

/** A small process does the ending when its stdin closes, which happens even if this process is killed outright. */
function startGuard({ pid }: Leader): () => Promise<void> {
  const guard = spawn('/bin/sh', ['-c', GUARD_SCRIPT, 'dualbrain-guard', String(pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const ended = waitForExit(guard);
  return () => {
    guard.stdin.destroy();
    return ended;
  };
}

/**
 * Windows has no process groups, and `taskkill` can only follow a tree from a living root. If this process is killed,
 * Node's job object ends the leader, but not what the leader started.
 */
async function endWindowsTree({ pid, exitCode, signalCode }: Leader): Promise<void> {
  // Windows reuses an id quickly, so that of a program that has ended may already be another's.
  if (exitCode !== null || signalCode !== null) return;
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  await waitForExit(
    spawn(taskkill, ['/t', '/f', '/pid', String(pid)], { stdio: 'ignore', windowsHide: true }),
  );
}

const waitForExit = (child: ChildProcess): Promise<void> =>
  new Promise((resolve) => child.on('exit', () => resolve()).on('error', () => resolve()));
