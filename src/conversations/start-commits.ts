/** HEAD of each workspace now, which tells the commits made later from those made in the same second. */
export function readHeadCommits(workspacePaths: string[]): Record<string, string> {
  // Loaded here, once a conversation, so that no other hook call pays for it.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  return Object.fromEntries(
    workspacePaths.flatMap((cwd) => {
      const { status, stdout } = spawnSync('git', ['rev-parse', '--verify', '--quiet', 'HEAD'], {
        cwd,
        encoding: 'utf8',
        timeout: 1_000,
        windowsHide: true,
      });
      return status === 0 ? [[cwd, stdout.trim()]] : [];
    }),
  );
}
