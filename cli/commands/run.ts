import { Command } from 'commander';
import { errorCodes } from '../../src/core/error-codes.ts';
import { asFailure, hasCode } from '../../src/core/failure.ts';
import type { Evidence } from '../../src/evidence/run.ts';
import { requireWorkspace } from '../../src/workspace/roots.ts';
import { authoriseHere } from '../options.ts';
import { printNote } from '../terminal/print.ts';

export const run = new Command('run')
  .description('run a command, and record it as witnessed evidence')
  .usage('-- COMMAND...')
  .argument('<command...>', 'the program and its arguments, or one quoted shell line')
  .passThroughOptions()
  .action(async (words: string[]) => {
    const caller = await authoriseHere({});
    const { root } = requireWorkspace(caller);
    const [{ captureWorkspace }, { recordWatchedRun }, { runAndWatch }] = await Promise.all([
      import('../../src/evidence/gather.ts'),
      import('../../src/evidence/sources/direct.ts'),
      import('../../src/evidence/sources/child-process.ts'),
    ]);
    const { settings } = caller;
    const tree = await captureWorkspace(root, settings).then(
      (view) => view.tree,
      // Recording will fail in the same way, and say why.
      () => undefined,
    );
    const before = tree instanceof Error ? undefined : tree?.snapshot;

    // Other commands exit as soon as their output is refused. This one has yet to record its run.
    let outputFault: Error | undefined;
    process.stdout.removeAllListeners('error').on('error', (error: Error) => {
      if (!hasCode(error, 'EPIPE')) outputFault = error;
    });
    const { raw, endedBy, exitCode, notStarted } = await runAndWatch(words);
    process.exitCode = exitCode || (outputFault ? errorCodes['file-system'].exit : 0);
    if (outputFault) printNote(`The output could not be written: ${outputFault.message}`);
    if (notStarted) printNote(`dualbrain: ${notStarted}`);
    await recordWatchedRun(root, settings, raw, { endedBy, before }).then(warnIfNoProof, (error: unknown) => {
      const { message, next } = asFailure(error);
      printNote(`dualbrain: warning: the command ran, but was not recorded. ${message} ${next}`);
    });
  });

/** A green run that will not count would otherwise come to light only at the review. */
function warnIfNoProof(recorded: Evidence | undefined): void {
  if (recorded?.exitCode !== 0 || recorded.outcome === null || !process.stderr.isTTY) return;
  // A check passes by its exit code, so a summary that could not be read is no reason to warn.
  const doubt = recorded.tests ? recorded.unknownBecause : undefined;
  const why = recorded.outcome === 'failed' ? 'its output shows a failure' : (doubt ?? recorded.staleBecause);
  if (why) printNote(`dualbrain: this run is no proof, since ${why}.`);
}
