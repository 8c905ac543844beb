import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { parseObject, readCache, writeState } from '../../../core/state.ts';
import { KIB } from '../../../core/text.ts';
import { conversationPath, transcriptFiles, type Conversation } from '../../../conversations/store.ts';
import type { HookPayload } from '../hooks.ts';

export type CurrentTurn = {
  /** The same for every hook call of one turn. */
  id: string;
  /** The user's words. A host that does not pass them has them only on the call that first finds them. */
  request?: string;
};

type Signal = 'prompt' | 'record';

type TurnState = Partial<Record<Signal, string>> & {
  count: number;
  /** The sign of this turn that has yet to change. */
  lagging?: Signal;
  /** How much of the transcript has been searched. */
  searched: number;
};

const BLOCK = 256 * KIB;
const USER_RECORD = '"USER_INPUT"';

/** FNV-1a. Loading `node:crypto` would cost a quiet hook more than all its own work. */
export function quickHash(prompt: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < prompt.length; at++) hash = Math.imul(hash ^ prompt.charCodeAt(at), 0x01000193);
  return `${prompt.length}-${(hash >>> 0).toString(36)}`;
}

/**
 * The user's current turn. `invocationNum` also restarts on a background wake-up, and users repeat themselves
 * ("continue"), so a turn begins when the prompt or its record in the transcript changes. For a queued
 * message the two change one after the other, and that is still one turn.
 */
export function trackCurrentTurn(conversation: Conversation, { lastUserInput }: HookPayload): CurrentTurn {
  const path = conversationPath(conversation.id, 'turn.json');
  const seen = readCache<TurnState>(path) ?? { count: 0, searched: 0 };
  const [transcript] = transcriptFiles(conversation);
  const { input, searched } = transcript ? findLastInput(transcript, seen.searched) : { searched: 0 };
  const now = {
    prompt: lastUserInput ? quickHash(lastUserInput) : seen.prompt,
    record: input?.name ?? seen.record,
  };
  const changed = (['prompt', 'record'] as const).filter((sign) => now[sign] !== seen[sign]);
  const [only] = changed.length === 1 ? changed : [];
  const begins = changed.length > 0 && !(only && only === seen.lagging);
  const count = seen.count + (begins ? 1 : 0);
  if (changed.length > 0 || Math.abs(searched - seen.searched) > BLOCK) {
    const other = only === 'prompt' ? 'record' : 'prompt';
    const lagging = changed.length === 0 ? seen.lagging : begins && only ? other : undefined;
    writeState(path, { ...now, count, lagging, searched } satisfies TurnState);
  }
  return { id: String(count), request: lastUserInput ?? input?.request };
}

type Input = { name: string; request?: string };

/** The last user input past an offset, sought from the file's end, since a transcript can be huge. */
function findLastInput(path: string, offset: number): { input?: Input; searched: number } {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    // A file that shrank was rewritten.
    const floor = offset <= size ? offset : 0;
    let searched: number | undefined;
    for (let end = size, length = BLOCK; end > floor;) {
      const start = Math.max(floor, end - length);
      const buffer = Buffer.allocUnsafe(end - start);
      const block = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, start));
      const firstLine = start === floor ? 0 : block.subarray(0, -1).indexOf('\n') + 1;
      if (start > floor && firstLine === 0) {
        length *= 2;
        continue;
      }
      // A line that is still being written is searched again next time.
      searched ??= start + block.lastIndexOf('\n') + 1;
      const input = findLastInputInLines(block.subarray(firstLine));
      if (input) return { input, searched };
      end = start + firstLine;
    }
    return { searched: searched ?? floor };
  } finally {
    closeSync(file);
  }
}

function findLastInputInLines(lines: Buffer): Input | undefined {
  for (let at = lines.lastIndexOf(USER_RECORD); at > 0; at = lines.lastIndexOf(USER_RECORD, at - 1)) {
    const end = lines.indexOf('\n', at);
    const line = lines.toString('utf8', lines.lastIndexOf('\n', at) + 1, end === -1 ? undefined : end);
    const { source, type, step_index, created_at, content } = parseObject(line) ?? {};
    if (source !== 'USER_EXPLICIT' || type !== 'USER_INPUT') continue;
    const request = /<USER_REQUEST>([^]*)<\/USER_REQUEST>/.exec(String(content))?.[1]?.trim();
    return { name: JSON.stringify([step_index, created_at]), request };
  }
  return undefined;
}
