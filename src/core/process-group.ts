import { spawn } from 'node:child_process';

/** Waits for its stdin to close, then asks the group to end, gives it two seconds, and forces it. */
const POSIX_GUARD = `read -r _
kill -s TERM -- "-$1" || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 0.2; kill -s 0 -- "-$1" || exit; done
kill -s KILL -- "-$1"`;

const WINDOWS_GUARD = `process.stdin.resume().on('close', () =>
  child_process.spawn('taskkill', ['/t', '/f', '/pid', process.argv[1]], { windowsHide: true }))`;

/**
 * Ties a process group to this process, and returns the function that ends it. A small guard process does
 * the ending when its stdin closes, which the system sees to even if this process is killed outright.
 */
export function guardGroup(leader: number): () => Promise<void> {
  const [program, ...args] =
    process.platform === 'win32'
      ? ([process.execPath, '-e', WINDOWS_GUARD] as const)
      : (['/bin/sh', '-c', POSIX_GUARD, 'dualbrain-guard'] as const);
  const guard = spawn(program, [...args, String(leader)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  const ended = new Promise<void>((resolve) =>
    guard.on('exit', () => resolve()).on('error', () => resolve()),
  );
  return () => {
    guard.stdin.destroy();
    return ended;
  };
}
