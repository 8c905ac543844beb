import { statSync } from 'node:fs';
import { listConversations, transcriptFiles, type Conversation } from '../../conversations/store.ts';
import { readActions } from './transcript/actions.ts';
import type { Framing } from './transcript/framing.ts';
import { readTurns } from './transcript/turns.ts';
import type { Diagnosis } from '../../core/diagnosis.ts';
import { plural } from '../../core/text.ts';

const CONVERSATIONS = 3;
const COMMANDS = 50;
const name = 'Transcript';
const remedy =
  'Upgrade dualbrain, or report this with your Antigravity version. Until then, `dualbrain run -- COMMAND` still gives evidence.';

/** For `doctor`: whether the host still words its command results in a way that we can read. */
export function checkTranscripts(): Diagnosis[] {
  const latest = listConversations()
    .flatMap((conversation) =>
      transcriptFiles(conversation)
        .slice(0, 1)
        .map((path) => ({ conversation, stats: statSync(path) })),
    )
    .filter(({ stats }) => stats.size > 0)
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)
    .slice(0, CONVERSATIONS)
    .map(({ conversation }) => conversation);
  const seen = latest.flatMap(framingsIn);
  const unknown = seen.filter((framing) => framing === 'unknown').length;
  if (unknown > 0) {
    const detail = `Unknown framing in ${unknown} of the latest ${plural(seen.length, 'command result')}, so no exit code and no pass.`;
    return [{ name, state: 'note', detail, remedy }];
  }
  if (seen.length > 0) {
    return [
      { name, state: 'ok', detail: `Command results are in framing ${[...new Set(seen)].join(', ')}.` },
    ];
  }
  if (latest.length > 0 && latest.every((conversation) => readTurns(conversation).length === 0)) {
    return [
      { name, state: 'note', detail: 'The latest transcripts hold no record of a known kind.', remedy },
    ];
  }
  return [{ name, state: 'ok', detail: 'No command has been seen yet.' }];
}

function framingsIn(conversation: Conversation): Framing[] {
  return readActions(conversation)
    .filter(({ command }) => command !== undefined)
    .slice(-COMMANDS)
    .flatMap(({ result }) => result().framing ?? []);
}
