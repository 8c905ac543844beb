import { conversationPath } from '../conversations/store.ts';
import { readCache, writeState } from '../core/state.ts';
import type { Job } from './record.ts';
import { restartDeadWorker } from './restart.ts';

type SentNotices = { turn: string; notices: string[] };

/** What the agent has not yet been told in this user turn about its open jobs. Never the other model's words. */
export function takeNewNotices(conversationId: string, turn: string, jobs: Job[]): string[] {
  for (const job of jobs) restartDeadWorker(job);
  const path = conversationPath(conversationId, 'told.json');
  const told = readCache<SentNotices>(path);
  const known = told?.turn === turn ? told.notices : [];
  const fresh = jobs
    .filter((job) => job.readAt === undefined)
    .map(formatNotice)
    .filter((notice) => !known.includes(notice));
  if (fresh.length > 0) writeState(path, { turn, notices: [...known, ...fresh] } satisfies SentNotices);
  return fresh;
}

function formatNotice({ id, mode, status }: Job): string {
  const subject = `Your ${mode} consult, job ${id},`;
  const fetch = `fetch_chatgpt_response with jobId "${id}"`;
  return {
    in_progress: `${subject} is still IN_PROGRESS. Do not resubmit it: call ${fetch} when you need the answer.`,
    done: `${subject} has finished and is unread. Call ${fetch} to read it.`,
    held: `${subject} is HELD: nothing was sent. Call ${fetch} to see what the user has to do.`,
    failed: `${subject} has FAILED. Call ${fetch} for the cause and the next step.`,
    cancelled: `${subject} was CANCELLED. Call ${fetch} to close it.`,
  }[status];
}
