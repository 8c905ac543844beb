import type { Reply } from '../backends/backend.ts';
import { byteLength, KIB } from '../core/text.ts';
import { Chat } from '../jobs/chat.ts';
import type { JobContext, JobHandler } from '../jobs/run.ts';
import { consultInput, type ConsultInput } from './input.ts';
import type { Mode } from './mode.ts';
import { FRAME_BYTES, getMessageLimit, getSizer } from './packet/pack.ts';

const SMALLEST_ROUND = KIB;

/** Runs a consult from its first message to its last reply. `Chat` makes each step safe to repeat after a crash. */
export async function handleConsult(context: JobContext, mode: Mode): ReturnType<JobHandler> {
  const input = consultInput.read(context.job.id);
  const chat = new Chat(context);
  const [last = '', ...earlier] = input.opening.toReversed();
  for (const message of earlier.toReversed()) await chat.say(() => message);
  const { reply: first } = await chat.say(() => last);
  const { text, model } = await serveRounds(context, mode, chat, input, first);
  await mode.conclude(context.job, text);
  return { text, model, usage: chat.usage };
}

/** Serves the model's requests until it answers, or the budget ends and it has been asked to conclude. */
async function serveRounds(
  { job, settings }: JobContext,
  mode: Mode,
  chat: Chat,
  { workspace, baseCommit, fromEmpty }: ConsultInput,
  first: Reply,
): Promise<Reply> {
  let reply = first;
  let spent = 0;
  for (let round = 1; ; round++) {
    const { requests } = mode.parseReply(reply.text);
    if (requests.length === 0) return reply;
    const { answerRequests, askForConclusion } = await import('./rounds/round.ts');
    const room = Math.min(getMessageLimit(mode, settings), settings.roundBytes - spent) - FRAME_BYTES;
    if (round > settings.rounds || room < SMALLEST_ROUND)
      return (await chat.say(() => askForConclusion(job.mode))).reply;

    const source = workspace && {
      workspace,
      baseCommit,
      fromEmpty,
      settings,
    };
    const isLast = round === settings.rounds;
    const exchange = await chat.say(() =>
      answerRequests(requests, { mode: job.mode, source, room, isLast, sizeOf: getSizer(job.backend) }),
    );
    spent += byteLength(exchange.sent);
    reply = exchange.reply;
  }
}
