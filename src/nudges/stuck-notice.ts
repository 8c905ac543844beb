// The hook's half of noticing that the agent is stuck. It only glances at the transcript; the worker judges.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { conversationPath, transcriptFiles, type Conversation } from '../conversations/store.ts';
import { readCache, writeState } from '../core/state.ts';
import { KIB } from '../core/text.ts';

/** The worker's finding: the tests that are failing now, each under an id for its present streak. */
export type Failing = { streaks: { id: string; attempts: number }[] };

/** The hook's own record: where the last failure that it saw ends, and the streaks that it has spoken of. */
type Watch = { offset: number; told: string[] };

const ATTEMPTS = 3;
const GLANCE_BYTES = 64 * KIB;
const COMMAND_ENDED = /ommand (?:exited with code|failed with exit code:|completed successfully) ?(\d*)(.*)/g;
// A pipe can hide a failing run's exit code, but not its words.
const FAILURE_WORDS = /FAIL|not ok|[1-9]\d* (?:tests? )?fail|fail(?:ed|ures)?:? [1-9]/;

export const failingPath = (conversationId: string): string =>
  conversationPath(conversationId, 'failing.json');

/** Says once that `diagnose` is there. After a command has failed, it sets the worker going without waiting for Stop. */
export async function takeStuckNotice(conversation: Conversation): Promise<string[]> {
  const path = conversationPath(conversation.id, 'watch.json');
  const watch = readCache<Watch>(path) ?? { offset: 0, told: [] };
  const [transcript] = transcriptFiles(conversation);
  const offset = transcript && endAfterFailure(transcript, watch.offset);
  const streaks = readCache<Failing>(failingPath(conversation.id))?.streaks ?? [];
  const stuck = streaks.find(({ id, attempts }) => attempts >= ATTEMPTS && !watch.told.includes(id));
  if (!stuck && !offset) return [];

  // One notice covers every test that fails with it.
  const told = stuck ? [...new Set([...watch.told, ...streaks.map(({ id }) => id)])] : watch.told;
  writeState(path, { offset: offset || watch.offset, told } satisfies Watch);
  if (offset) (await import('../core/processes.ts')).spawnWorker('capture', conversation.id);
  if (!stuck) return [];
  return [
    `The same test has now failed in ${stuck.attempts} runs, with edits between them. Before another fix, consider ask_chatgpt with mode "diagnose": it is sent the failures and your attempts so far.`,
  ];
}

/** The transcript's size, if what it has gained since `offset` may hold a failed command. */
function endAfterFailure(transcript: string, offset: number): number | undefined {
  const file = openSync(transcript, 'r');
  try {
    const { size } = fstatSync(file);
    // A file that shrank was rewritten.
    const start = Math.max(offset <= size ? offset : 0, size - GLANCE_BYTES);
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
