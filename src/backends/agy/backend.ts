import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, hasCode } from '../../core/failure.ts';
import { readIfPresent, touch } from '../../core/files.ts';
import { byteLength, formatSize } from '../../core/text.ts';
import type { Backend, BackendTurn, Reply } from '../backend.ts';
import { parseAgyChat, type AgyChat } from './chat.ts';
import { checkAgy } from './check.ts';
import { listOfferedFlags, requireOptIn, runAgy, requireSupportedVersion } from './cli.ts';
import { buildRestrictionFlags } from './confinement.ts';
import { explainAgyFailure } from './failures.ts';
import { pickFallbackModel, includesEffort } from './models.ts';
import { isInitOrResult, readOutput, type AgyOutput } from './output.ts';

/** agy has been seen to cut its input at 192,000 bytes, without any warning. */
const LONGEST_MESSAGE = 180_000;
/** How long agy has to act on its own timeout before it is ended. */
const GRACE_MS = 5_000;

type ModelAttempt = AgyOutput & { failure?: Failure };

/** A second opinion on a Google AI plan, through the Antigravity CLI in print mode. */
export const agy: Backend = {
  async send(turn) {
    const flags = await prepare(turn);
    const chat = parseAgyChat(turn.chat);
    // A consult stays with the model that took over. The next one tries the first choice again.
    let fallback = turn.index > 0 ? chat.fallback : undefined;
    turn.claimSend();
    let attempt = await ask(turn, flags, fallback ?? turn.choice.model ?? turn.settings.agy.model);
    // Whoever names a model for one consult wants that model's answer, so there is no fallback from it.
    if (hasCode(attempt.failure, 'usage-limit') && !fallback && !turn.choice.model) {
      fallback = await chooseFallback(turn, attempt.model);
      if (fallback) attempt = await ask(turn, flags, fallback);
    }
    if (hasCode(attempt.failure, 'signed-out', 'version-mismatch')) turn.releaseSend();
    return accept(turn, attempt, fallback);
  },

  async collect(turn) {
    const output = readSavedOutput(turn);
    if (output.answer !== undefined) return accept(turn, output);
    throw new Failure('unsure-sent', 'agy was ended before its answer arrived.', {
      next: 'Ask again: this message is not sent twice.',
    });
  },

  check: checkAgy,
};

/** Refuses what can be refused before anything is sent, and returns the flags that confine the run. */
async function prepare({ op, settings, message }: BackendTurn): Promise<string[]> {
  requireOptIn(settings);
  if (byteLength(message) > LONGEST_MESSAGE) {
    const sizes = `${formatSize(byteLength(message))}, and agy takes ${formatSize(LONGEST_MESSAGE)}`;
    throw new Failure('too-long', `The message is ${sizes}.`, {
      next: 'Send less, or use smaller messages: `dualbrain config set packetBytes 65536`.',
    });
  }
  await requireSupportedVersion(op, settings);
  return buildRestrictionFlags(await listOfferedFlags(op, settings), settings.agy.sandbox);
}

async function ask(turn: BackendTurn, flags: string[], model: string | undefined): Promise<ModelAttempt> {
  const { timeoutMs } = turn.settings.agy;
  const effort = turn.choice.effort ?? turn.settings.agy.effort;
  const { conversationId } = parseAgyChat(turn.chat);
  const args = [
    ...'--input-format stream-json --output-format stream-json --print-timeout'.split(' '),
    `${Math.ceil(timeoutMs / 1000)}s`,
    ...flags,
    ...(model ? ['--model', model] : []),
    ...(effort && !includesEffort(model ?? '') ? ['--effort', effort] : []),
    ...(conversationId ? ['--conversation', conversationId] : []),
  ];
  if (turn.choice.effort && includesEffort(model ?? '')) {
    await turn.report({ warning: `${model} names its own effort, so --effort was not passed.` });
  }
  await turn.report({ phase: `waiting for ${model ?? 'agy'}` });
  touch(outputPath(turn));
  const { exitCode, stderr, timedOut } = await runAgy(turn.op, turn.settings, args, {
    input: `${JSON.stringify({ event: 'user', message: { content: turn.message } })}\n`,
    timeoutMs: timeoutMs + GRACE_MS,
    onLine(line) {
      if (isInitOrResult(line)) appendFileSync(outputPath(turn), `${line}\n`);
    },
  });
  const output = readSavedOutput(turn);
  const answered = exitCode === 0 && output.answer !== undefined;
  const failure = answered ? undefined : explainAgyFailure(output, stderr, timedOut, timeoutMs);
  return { ...output, model: output.model ?? model, failure };
}

/** Output goes to disk as it comes, so that an answer outlives this worker. */
const outputPath = ({ folder, index }: BackendTurn): string => join(folder, `agy-${index}.jsonl`);
const readSavedOutput = (turn: BackendTurn): AgyOutput => readOutput(readIfPresent(outputPath(turn)) ?? '');

async function chooseFallback(turn: BackendTurn, limited: string | undefined): Promise<string | undefined> {
  const { op, settings } = turn;
  const fallback =
    settings.agy.fallbackModel ?? pickFallbackModel((await runAgy(op, settings, ['models'])).stdout, limited);
  if (fallback === undefined || fallback === limited) return undefined;
  await turn.report({
    warning: `${limited ?? 'agy’s default model'} is at its limit, so ${fallback} was asked.`,
  });
  return fallback;
}

async function accept(turn: BackendTurn, attempt: ModelAttempt, fallback?: string): Promise<Reply> {
  const { failure, answer = '', model, conversationId, denied, usage } = attempt;
  if (denied.length > 0) await turn.report({ warning: `The model was denied: ${denied.join(', ')}.` });
  if (failure) throw failure;
  await turn.report({ chat: { conversationId, fallback } satisfies AgyChat });
  await checkSameConversation(turn, conversationId);
  return { text: answer, model: model ?? null, usage };
}

/** Given an id that it does not know, agy starts afresh. Within a consult, the model has then not seen the packet. */
async function checkSameConversation(turn: BackendTurn, answeredIn: string | undefined): Promise<void> {
  const { conversationId } = parseAgyChat(turn.chat);
  if (conversationId === undefined ? turn.index === 0 : conversationId === answeredIn) return;
  const lost = 'agy no longer has the conversation, so the model did not see the earlier messages.';
  if (turn.index > 0) throw new Failure('reply-failed', lost, { next: 'Ask again, in a new chat.' });
  await turn.report({ warning: lost });
}
