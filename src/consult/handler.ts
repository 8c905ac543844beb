import type { Reply } from '../backends/backend.ts';
import { Failure } from '../core/failure.ts';
import { byteLength, KIB } from '../core/text.ts';
import { readJobInput } from '../jobs/input.ts';
import { Chat } from '../jobs/chat.ts';
import type { JobHandler, JobContext } from '../jobs/run.ts';
import type { ConsultInput } from './input.ts';
import { getRewriter, FRAME_BYTES, messageLimit, getSizer } from './packet/pack.ts';
import { parseReply } from '../review/reply/parse.ts';
import { displayText } from './reply.ts';

const SMALLEST_ROUND = KIB;

/** A consult from its first message to its last reply. `Chat` makes each step safe to go through again. */
export const handleConsult: JobHandler = async (context) => {
  const input = readJobInput<ConsultInput>(context.job.id);
  const chat = new Chat(context);
  const [last = '', ...earlier] = input.opening.toReversed();
  for (const part of earlier.toReversed()) await chat.say(() => part);
  const { reply: first } = await chat.say(() => last);
  const { text, model } =
    context.job.mode === 'derive' ? first : await serveRounds(context, chat, input, first);

  if (input.subject) await enterFindings(context, input, text);
  else if (displayText({ mode: context.job.mode, text }).trim() === '') {
    throw new Failure('reply-failed', 'The model kept asking for evidence, and gave no answer.', {
      next: 'Ask again with the files that it needs attached.',
    });
  }
  return { text, model, usage: chat.usage };
};

/** Serves the model's requests until it answers, or the budget ends and it has been asked to conclude. */
async function serveRounds(
  { job, settings }: JobContext,
  chat: Chat,
  { workspace, baseCommit, subject }: ConsultInput,
  first: Reply,
): Promise<Reply> {
  let reply = first;
  let spent = 0;
  for (let round = 1; ; round++) {
    const { requests } = parseReply(reply.text);
    if (requests.length === 0) return reply;
    const { answerRequests, askForConclusion } = await import('./rounds/round.ts');
    const room = Math.min(messageLimit(job.mode, settings), settings.roundBytes - spent) - FRAME_BYTES;
    if (round > settings.rounds || room < SMALLEST_ROUND)
      return (await chat.say(() => askForConclusion(job.mode))).reply;

    const source = workspace && {
      workspace,
      baseCommit,
      fromEmpty: subject !== undefined && !baseCommit,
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

async function enterFindings(
  { job }: JobContext,
  { workspace, subject }: ConsultInput,
  text: string,
): Promise<void> {
  const { reported, rulings } = parseReply(text).findings;
  if (!workspace || !subject || reported.length + subject.carried.length === 0) return;
  const [{ verifyFinding }, { recordFindings }] = await Promise.all([
    import('../review/findings/verify.ts'),
    import('../review/findings/store.ts'),
  ]);
  await recordFindings(workspace.root, {
    jobId: job.id,
    branch: subject.branch,
    carried: subject.carried,
    claims: reported.map((claim) =>
      verifyFinding(claim, workspace, subject.patches, getRewriter(job.backend)),
    ),
    rulings,
  });
}
