import { getRewriter } from '../consult/packet/pack.ts';
import type { Job } from '../jobs/record.ts';
import { recordFindings } from './findings/store.ts';
import { verifyFinding } from './findings/verify.ts';
import { readPartReplies, readReview } from './record.ts';
import { readAnswer } from './reply/answer.ts';

/** Verifies the findings of all of a review's parts, and stores them together with the rulings on earlier ones. */
export async function concludeReview(job: Job, finalReply: string): Promise<void> {
  const review = readReview(job.id);
  const { workspace, change, carried } = review;
  const replies = readPartReplies(review, { ...job, text: finalReply }).map((part) => ({
    asSent: getRewriter(part.backend),
    ...readAnswer(part).findings,
  }));
  const findings = replies.flatMap(({ reported, asSent }) =>
    reported.map((finding) => verifyFinding(finding, workspace, change.patches, asSent)),
  );
  if (findings.length + carried.length === 0) return;
  const rulings = replies.flatMap((reply) => reply.rulings);
  await recordFindings(workspace.root, { jobId: job.id, branch: change.branch, carried, findings, rulings });
}
