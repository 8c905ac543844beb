// A quick scan of the transcript's end, for a hook that cannot afford to parse it. A false alarm only starts a worker.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Conversation } from '../../../conversations/conversation.ts';
import { KIB } from '../../../core/text.ts';
import { findTranscripts } from './files.ts';

const SCANNED_BYTES = 64 * KIB;
const COMMAND_ENDED = /ommand (?:exited with code|failed with exit code:|completed successfully) ?(\d*)(.*)/g;
// A pipe can hide a failing run's exit code, but not its words.
const FAILURE_WORDS = /FAIL|not ok|[1-9]\d* (?:tests? )?fail|fail(?:ed|ures)?:? [1-9]/;

/** The transcript's size, if what it has gained since `offset` may hold a failed command. */
export function findFailureSince(conversation: Conversation, offset: number): number | undefined {
  const [transcript] = findTranscripts(conversation);
  if (!transcript) return undefined;
  const file = openSync(transcript, 'r');
  try {
    const { size } = fstatSync(file);
    // A file that shrank was rewritten.
    const start = Math.max(offset <= size ? offset : 0, size - SCANNED_BYTES);
    const buffer = Buffer.allocUnsafe(size - start);
    const gained = buffer.toString('latin1', 0, readSync(file, buffer, 0, buffer.length, start));
    const failed = [...gained.matchAll(COMMAND_ENDED)].some(
      ([, code, output = '']) => Number(code) !== 0 || FAILURE_WORDS.test(output),
    );
    return failed ? size : undefined;
  } finally {
    closeSync(file);
  }
}
