import * as v from 'valibot';
import { defineStateFile, optionalString, stringList } from '../core/state-file.ts';
import { defineJobInput } from '../jobs/input.ts';

export const workspaceShape = v.object({ root: v.string(), folder: v.string() });

const inputShape = v.object({
  prompt: v.string(),
  /** The messages that come before the first answer. */
  opening: stringList,
  /** Where the model's requests are served from, if it may make any. */
  workspace: v.optional(workspaceShape),
  baseCommit: optionalString,
  fromEmpty: v.boolean(),
});

/** All that a consult's worker knows of the request. Its text is redacted. */
export type ConsultInput = v.InferInput<typeof inputShape>;

export const consultInput = defineJobInput(
  defineStateFile(inputShape, {
    // In format 1, only a review (which had a `subject`) with no base commit compared with the empty repository.
    2: ({ subject, ...input }) => ({ ...input, fromEmpty: subject !== undefined && !input.baseCommit }),
  }),
);
