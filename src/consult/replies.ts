import { readLoggedMessages } from '../jobs/messages.ts';
import { consultInput } from './input.ts';

/** A consult's replies so far, oldest first. Those that only acknowledge a piece of a long opening are left out. */
export function readReplies(jobId: string): string[] {
  const replies = readLoggedMessages(jobId).flatMap(({ reply }) => reply?.text ?? []);
  return replies.length > 1 ? replies.slice(consultInput.read(jobId).opening.length - 1) : replies;
}
