import { findConversation } from '../conversations/store.ts';
import { messageOf } from '../core/failure.ts';
import { log } from '../egress/log.ts';
import { getHost } from '../hosts/registry.ts';
import type { Job } from '../jobs/record.ts';
import { toDisplayText } from './modes.ts';
import { formatFindings, formatVerdict } from './result-text.ts';
import type { JobResult } from './result.ts';

/** Saves a review among its conversation's artifacts, where the user reads it without the agent's retelling. */
export function saveArtifact({ conversationId }: Job, result: JobResult): void {
  const conversation = conversationId && findConversation(conversationId);
  if (!conversation || !result.verdict) return;
  const summary = `Second-brain review: ${formatVerdict(result.verdict)}`;
  const updatedAt = new Date().toISOString();
  const markdown = [
    `# ${summary}`,
    `As of ${updatedAt}, against ${result.base}, by ${result.model ?? result.backend}. Job \`${result.jobId}\`.`,
    [...(result.reasons ?? []), ...result.warnings].map((line) => `- ${line}`).join('\n'),
    ...formatFindings(result.findings ?? []),
    '## The reviewer’s words',
    toDisplayText(result),
  ];
  try {
    const artifact = {
      name: `dualbrain_review_${result.jobId}`,
      summary,
      markdown: `${markdown.join('\n\n')}\n`,
    };
    getHost(conversation).saveArtifact(conversation, artifact);
  } catch (error) {
    // The conversation may have been deleted, and the result itself is not at stake.
    log(result.jobId, `The artifact was not saved: ${messageOf(error)}`);
  }
}
