import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, hasCode } from '../../core/failure.ts';
import { readIfPresent } from '../../core/files.ts';
import type { ProgramResult } from '../../core/programs.ts';
import { formatDuration } from '../../core/text.ts';
import type { Backend, BackendTurn } from '../backend.ts';
import { flattenChat } from '../flatten-chat.ts';
import { checkClaude } from './check.ts';
import { explainClaudeFailure } from './failures.ts';
import { parseEvent, readOutput } from './output.ts';
import { findClaude, requireSameServer, RESTRICTIONS, runClaude } from './program.ts';

const SYSTEM_PROMPT = 'You give a second opinion. All that you may use is in the messages that you are sent.';

/** A second opinion on the user's Claude plan, through Claude Code in print mode with no tools. */
export const claude: Backend = {
  async send(turn) {
    findClaude(turn.settings);
    requireSameServer();
    const input = buildInput(turn);
    await turn.report({ phase: 'Claude is working' });
    turn.claimSend();
    const ending = await runTurn(turn, input);
    const { reply, result, reachedModel } = readOutput(ending.stdout);
    if (reply) return reply;
    const failure = explainClaudeFailure(result, ending);
    if (!reachedModel && hasCode(failure, 'signed-out', 'version-mismatch')) turn.releaseSend();
    throw failure;
  },

  async collect(turn) {
    const { reply } = readOutput(readIfPresent(journalPath(turn)) ?? '');
    if (reply) return reply;
    throw new Failure(
      'unsure-sent',
      'Claude Code was stopped before it answered, and cannot resume that turn.',
      {
        next: 'Ask again if the answer is still wanted.',
      },
    );
  },

  check: checkClaude,
};

/** The output is saved as it comes, so that an answer outlives this worker. */
const journalPath = ({ folder, index }: BackendTurn): string => join(folder, `claude-${index}.jsonl`);

function buildInput(turn: BackendTurn): string {
  const { prompt, pictures } = flattenChat(turn);
  const images = pictures.map(({ file, mediaType }) => ({
    type: 'image',
    source: { type: 'base64', media_type: mediaType, data: readFileSync(file, 'base64') },
  }));
  const message = { role: 'user', content: [...images, { type: 'text', text: prompt }] };
  return `${JSON.stringify({ type: 'user', message })}\n`;
}

function buildArguments({ settings, choice }: BackendTurn): string[] {
  const { model = settings.claude.model, effort = settings.claude.effort } = choice;
  return [
    ...'--print --input-format stream-json --output-format stream-json --verbose'.split(' '),
    ...RESTRICTIONS,
    `--system-prompt=${SYSTEM_PROMPT}`,
    `--effort=${effort}`,
    ...(model ? [`--model=${model}`] : []),
  ];
}

async function runTurn(turn: BackendTurn, input: string): Promise<ProgramResult> {
  const limitMs = turn.settings.claude.minutes * 60_000;
  try {
    return await runClaude(turn.op.within(limitMs), turn.settings, buildArguments(turn), {
      input,
      onLine(line) {
        if (parseEvent(line)) appendFileSync(journalPath(turn), `${line}\n`, { mode: 0o600 });
      },
    });
  } catch (error) {
    if (hasCode(error, 'not-installed')) turn.releaseSend();
    if (!hasCode(error, 'timeout')) throw error;
    throw new Failure('timeout', `Claude Code was stopped at its limit of ${formatDuration(limitMs)}.`, {
      next: 'Ask for less, or run `dualbrain config set claude.minutes MINUTES`.',
    });
  }
}
