// A review is a record above jobs. Each of its parts is one chat: one reviewer on some of the files. The usual
// review has one part, whose job has the review's own id. The record lies in that job's folder, and is pruned with it.
import * as v from 'valibot';
import { workspaceShape } from '../consult/input.ts';
import { Failure } from '../core/failure.ts';
import { defineStateFile, optionalBoolean, optionalString, stringList } from '../core/state-file.ts';
import { jobInputPath } from '../jobs/input.ts';
import { jobPath } from '../jobs/record.ts';
import type { CoverageGap } from '../verdict/facts.ts';
import { snapshotShape } from '../workspace/tree/tree.ts';

const gapShape: v.GenericSchema<CoverageGap> = v.variant('kind', [
  v.object({ kind: v.literal('paged') }),
  v.object({ kind: v.picklist(['outside-folder', 'hidden-by-change', 'names-only']), files: stringList }),
  v.object({ kind: v.literal('marked'), mark: v.string(), files: stringList }),
  v.object({
    kind: v.literal('unreadable'),
    files: v.array(v.object({ path: v.string(), reason: v.string() })),
  }),
  v.object({ kind: v.literal('described'), text: v.string() }),
]);

const patchShape = v.object({ path: v.string(), oldPath: optionalString, patch: v.string() });

const reviewShape = v.object({
  workspace: workspaceShape,
  change: v.object({
    /** The base in words, for a reader. */
    base: v.string(),
    baseCommit: optionalString,
    /** Relative to the workspace's root, with both names of a renamed file. */
    files: stringList,
    /** As the reviewer sees them, sent or requested. Their paths are relative to the workspace's folder. */
    patches: v.array(patchShape),
    /** Each file of the change by its path from the root, with the ids that an approval of it is filed under. */
    diffs: v.optional(v.array(v.object({ path: v.string(), ids: stringList, isSent: v.boolean() }))),
    /** The paths from the root that the review was limited to. */
    only: v.optional(stringList),
    /** The index or the commit that was reviewed, if it was not the work tree. */
    content: v.optional(snapshotShape),
    branch: optionalString,
    /** If nothing was sent: HEAD at the time of the review whose approval is reused. */
    reviewedHead: optionalString,
  }),
  /** What was asked for when this work was first reviewed, redacted. */
  request: v.optional(v.object({ text: v.string(), conversationId: optionalString })),
  /** A digest of the prompt and the attachments. */
  asked: optionalString,
  /** The work tree when the change was read. */
  tree: snapshotShape,
  coverage: v.object({ gaps: v.array(gapShape), namedOnly: stringList }),
  /** The ids of the open findings that the reviewer was asked to rule on. */
  carried: stringList,
  /** Those of `carried` that dualbrain raised itself. */
  raised: v.optional(stringList),
  /** One for each chat (see parts.ts). `carried` is by default all of the review's. A reused approval has no parts. */
  parts: v.array(v.object({ files: stringList, carried: v.optional(stringList) })),
  /** It was started under state format 1, when each worktree numbered its own findings. */
  isFormat1: optionalBoolean,
});

/** What a review was about, kept so that its verdict can be worked out at any later time. */
export type Review = v.InferInput<typeof reviewShape>;
export type Patch = v.InferInput<typeof patchShape>;

const format1Shape = v.object({
  workspace: workspaceShape,
  subject: v.looseObject({ changedFiles: stringList, unseen: stringList }),
});

const reviewFile = defineStateFile(reviewShape, {
  2(jobInput) {
    const { workspace, subject } = v.parse(format1Shape, jobInput);
    const { base, changedFiles: files, patches, tree, unseen, namedOnly, carried } = subject;
    const coverage = { gaps: unseen.map((text) => ({ kind: 'described', text })), namedOnly };
    return {
      workspace,
      change: { base, files, patches },
      tree,
      coverage,
      carried,
      parts: [{ files }],
      isFormat1: true,
    };
  },
});

const reviewPath = (id: string): string => jobPath(id, 'review.json');

export const writeReview = (id: string, review: Review): void => reviewFile.write(reviewPath(id), review);

export const peekReview = (id: string): Review | undefined => reviewFile.peek(reviewPath(id));

export function readReview(id: string): Review {
  // State format 1 had no such file, and kept the review inside the job's input.
  const review = reviewFile.read(reviewPath(id)) ?? reviewFile.peek(jobInputPath(id));
  if (review) return review;
  throw new Failure('damaged-state', `${reviewPath(id)} is missing.`, { next: 'Ask for a new review.' });
}
