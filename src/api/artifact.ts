import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findConversation } from '../conversations/store.ts';
import { messageOf } from '../core/failure.ts';
import { log } from '../egress/log.ts';
import type { Job } from '../jobs/record.ts';
import { displayText } from '../consult/reply.ts';
import { formatFindings, formatVerdict } from './result-text.ts';
import type { JobResult } from './result.ts';

/** Saves a review among its conversation's artifacts, where the user reads it without the agent's retelling. */
export function saveArtifact({ conversationId }: Job, result: JobResult): void {
  const folder = conversationId && findConversation(conversationId)?.artifactsDir;
  if (!folder || !result.verdict) return;
  const path = join(folder, `dualbrain_review_${result.jobId}.md`);
  const summary = `Second-brain review: ${formatVerdict(result.verdict)}`;
  const updatedAt = new Date().toISOString();
  const markdown = [
    `# ${summary}`,
    `As of ${updatedAt}, against ${result.base}, by ${result.model ?? result.backend}. Job \`${result.jobId}\`.`,
    [...(result.reasons ?? []), ...result.warnings].map((line) => `- ${line}`).join('\n'),
    ...formatFindings(result.findings ?? []),
    '## The reviewer’s words',
    displayText(result),
  ];
  try {
    writeFileSync(path, `${markdown.join('\n\n')}\n`);
    writeFileSync(
      `${path}.metadata.json`,
      JSON.stringify({ artifactType: 'ARTIFACT_TYPE_OTHER', summary, updatedAt }),
    );
  } catch (error) {
    // The conversation may have been deleted, and the result itself is not at stake.
    log(result.jobId, `The artifact was not saved: ${messageOf(error)}`);
  }
}
