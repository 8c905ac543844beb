import { constants } from 'node:os';
import { Command } from 'commander';
import { asFailure } from '../../src/core/failure.ts';
import type { Evidence } from '../../src/evidence/run.ts';
import { requireWorkspace } from '../../src/workspace/roots.ts';
import { authoriseHere } from '../options.ts';
import { printFailure, printNote } from '../terminal/print.ts';

export const run = new Command('run')
  .description('run a command, and record it as witnessed evidence')
  .usage('-- COMMAND...')
  .argument('<command...>', 'the program and its arguments, or one quoted shell line')
  .passThroughOptions()
  .action(async (words: string[]) => {
    const caller = await authoriseHere({});
    const { root } = requireWorkspace(caller);
    const [{ captureWorkspace }, { recordRun }, { runAndWatch }] = await Promise.all([
      import('../../src/evidence/gather.ts'),
      import('../../src/evidence/sources/direct.ts'),
      import('../../src/evidence/sources/child-process.ts'),
    ]);
    // A look beforehand tells what was already deleted. If it fails, recording says why afterwards.
    await captureWorkspace(root, caller.settings).catch(() => {});
    // A reader that closes the pipe ends this process early, and that must not look like success.
    process.exitCode = 128 + (constants.signals.SIGPIPE ?? 13);
    const { raw, endedBy, exitCode, notStarted } = await runAndWatch(words);
    process.exitCode = exitCode;
    if (notStarted) printNote(`dualbrain: ${notStarted}`);
    await recordRun(root, caller.settings, raw, endedBy).then(warnIfNoProof, (error: unknown) =>
      printFailure(asFailure(error)),
    );
  });

/** A green run that will not count would otherwise come to light only at the review. */
function warnIfNoProof(recorded: Evidence | undefined): void {
  if (recorded?.exitCode !== 0 || recorded.outcome === null || !process.stderr.isTTY) return;
  const why =
    recorded.outcome === 'failed'
      ? 'its output shows a failure'
      : (recorded.unknownBecause ?? recorded.staleBecause);
  if (why) printNote(`dualbrain: this run is no proof, since ${why}.`);
}
