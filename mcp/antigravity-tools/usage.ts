import { parseAgyChat } from '../../src/backends/agy/chat.ts';
import type { Usage } from '../../src/backends/backend.ts';
import type { Job } from '../../src/jobs/record.ts';

export type CallUsage = Partial<Usage> & {
  provider: 'antigravity';
  model: string;
  durationMs: number;
  fellBack: boolean;
};

/** By job, so that an answer which reaches two callers counts once. */
const answered = new Map<string, CallUsage>();

export function recordUsage(job: Job): CallUsage {
  const usage: CallUsage = {
    provider: 'antigravity',
    model: job.model ?? 'unknown',
    ...job.usage,
    durationMs: (job.endedAt ?? Date.now()) - job.queuedAt,
    fellBack: parseAgyChat(job.chat).fallback !== undefined,
  };
  answered.set(job.id, usage);
  return usage;
}

/** The calls that this server has answered. */
export const listRecordedUsage = (): CallUsage[] => [...answered.values()];
