import { Command, Option } from 'commander';
import { findOpenSlot, writeReply, type PasteSlot } from '../../src/backends/manual/paste-files.ts';
import { Failure } from '../../src/core/failure.ts';
import { Operation } from '../../src/core/operation.ts';
import { jobPath, peekChildren, readTopJob, type Job } from '../../src/jobs/record.ts';
import { isCollectable, resumeCollecting } from '../../src/jobs/requeue.ts';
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
    const waiting = await waitForMessage(id);
    const slot = requireOpenSlot(waiting);
    writeReply(slot, await readPastedReply(file ?? options.file, options));
    const top = readTopJob(id);
    await resumeCollecting(top);
    await waitForEndOrNextMessage(top.id, options);
    await follow(new Operation(0), top.id, options);
  });
for (const option of resultOptions()) answer.addOption(option);

/** The receipt is stored last, when the message is on the clipboard in place of whatever was copied before. */
const isWaitingForReply = ({ id, backend, receipt }: Job): boolean =>
  backend === 'manual' && receipt !== undefined && receipt.index === findOpenSlot(jobPath(id))?.index;

/** The jobs that do the talking: the job itself, or its children. */
const listChats = (job: Job): Job[] => (job.children ? peekChildren(job) : [job]);

/** The job or child that the reply is for. One that was only just started or answered is still writing its message. */
async function waitForMessage(id: string): Promise<Job> {
  const ready = new AbortController();
  const job = await waitForJob(new Operation(MESSAGE_MS, ready.signal), id, (latest) => {
    const isManual = (latest.children ?? [latest]).some(({ backend }) => backend === 'manual');
    if (!isManual || listChats(latest).some(isWaitingForReply)) ready.abort();
  });
  return listChats(job).find(isWaitingForReply) ?? job;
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

/** If there is another message to paste, the user has to act next, so there is nothing more to wait for. */
async function waitForEndOrNextMessage(id: string, { timeout }: AnswerOptions): Promise<void> {
  const needsUser = new AbortController();
  await waitForJob(new Operation(timeout * 1000, needsUser.signal), id, (job) => {
    const next = listChats(job).find(isWaitingForReply);
    // A parent repeats its child's instruction a moment later, and that is what gets printed.
    if (next?.instruction && job.instruction?.includes(next.instruction)) needsUser.abort();
  });
}
