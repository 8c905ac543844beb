import { Command, Option } from 'commander';
import { findOpenSlot, writeReply, type PasteSlot } from '../../src/backends/manual/paste-files.ts';
import { Failure } from '../../src/core/failure.ts';
import { Operation } from '../../src/core/operation.ts';
import { jobPath, readJob, type Job } from '../../src/jobs/record.ts';
import { isCollectable, requeue } from '../../src/jobs/start.ts';
import { waitForJob } from '../../src/jobs/wait.ts';
import { follow } from '../follow.ts';
import { resultOptions, type ResultOptions } from '../options.ts';
import { readInput } from '../prompt.ts';

type AnswerOptions = ResultOptions & { file?: string; clipboard?: boolean };

const MESSAGE_MS = 15_000;

export const answer = new Command('answer')
  .description('hand a manual job the reply that you copied from a chat')
  .argument('<job>', 'its id')
  .argument('[file]', 'the reply; by default stdin, or at a terminal the clipboard')
  .option('--file <file>', 'read the reply from a file')
  .addOption(new Option('--clipboard', 'read the reply from the clipboard').conflicts('file'))
  .action(async (id: string, file: string | undefined, options: AnswerOptions) => {
    const slot = requireOpenSlot(await waitForMessage(id));
    writeReply(slot, await readPastedReply(file ?? options.file, options));
    if (isCollectable(readJob(id))) await requeue(id);
    await waitForEndOrNextMessage(id, slot, options);
    await follow(new Operation(0), id, options);
  });
for (const option of resultOptions()) answer.addOption(option);

/** A job that has only just been started, or given a reply, is still writing its message. */
async function waitForMessage(id: string): Promise<Job> {
  const ready = new AbortController();
  return waitForJob(new Operation(MESSAGE_MS, ready.signal), id, ({ backend, receipt }) => {
    // The receipt comes last, when the clipboard no longer holds whatever was copied before.
    const isOut = receipt !== undefined && receipt.index === findOpenSlot(jobPath(id))?.index;
    if (isOut || backend !== 'manual') ready.abort();
  });
}

function requireOpenSlot(job: Job): PasteSlot {
  const isOpen = job.status === 'in_progress' || isCollectable(job);
  const slot = isOpen && findOpenSlot(jobPath(job.id));
  if (slot) return slot;
  const standing = `${job.status.replace('_', ' ')} via ${job.backend}${job.phase && ` (${job.phase})`}`;
  throw new Failure('usage', `Job ${job.id} is not waiting for a pasted reply: it is ${standing}.`, {
    next:
      job.status === 'held'
        ? `\`dualbrain replay ${job.id} --via manual\` gives you its message to paste.`
        : `Run \`dualbrain fetch ${job.id}\`.`,
  });
}

async function readPastedReply(file: string | undefined, { clipboard }: AnswerOptions): Promise<string> {
  if (file !== undefined) return readInput(file);
  if (!clipboard && !process.stdin.isTTY) return readInput('-');
  const { readClipboard } = await import('../../src/backends/manual/clipboard.ts');
  const text = await readClipboard();
  if (text !== undefined) return text;
  throw new Failure('usage', 'No text could be read from a clipboard.', {
    next: 'Copy the reply, or save it and run `dualbrain answer JOB FILE`. On Linux the clipboard needs wl-clipboard, xclip or xsel.',
  });
}

/** When the model wants more, it is the user's move again, so there is nothing to wait for. */
async function waitForEndOrNextMessage(
  id: string,
  answered: PasteSlot,
  { timeout }: AnswerOptions,
): Promise<void> {
  const usersMove = new AbortController();
  await waitForJob(new Operation(timeout * 1000, usersMove.signal), id, ({ receipt }) => {
    if (receipt && receipt.index > answered.index) usersMove.abort();
  });
}
