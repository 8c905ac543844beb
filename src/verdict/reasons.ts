/** `blocks` requests changes, `doubts` prevents an approval, and `supports` is shown only with an approval. */
export type Effect = 'blocks' | 'doubts' | 'supports';

/** Every reason that a rule can give. The reference is generated from this table, and the codes are public. */
export const reasonCodes = {
  'reviewer-objected': ['blocks', 'The reviewer requested changes.'],
  'finding-open': ['blocks', 'A verified critical or major finding is open.'],
  'run-failed': ['blocks', 'A run failed on this tree.'],

  'no-verdict': ['doubts', 'The reviewer’s reply has no verdict.'],
  'both-verdicts': ['doubts', 'The reviewer’s reply has both verdicts.'],
  'cannot-review': ['doubts', 'The reviewer said that it could not read the change.'],
  'finding-unverified': ['doubts', 'A critical or major finding is open, and its quotation was not found.'],
  'findings-unreadable': ['doubts', 'The findings in the reviewer’s reply could not be read.'],
  'change-unseen': ['doubts', 'The reviewer was not shown some of the change.'],
  'changed-since-review': ['doubts', 'A file changed after the review was sent.'],
  'approval-withdrawn': ['doubts', 'A later review of the same diff did not approve it.'],
  'version-unreviewed': ['doubts', 'The index or a commit holds a version of a file that was not reviewed.'],
  'content-not-checked': [
    'doubts',
    'The work tree, where checks run, differs from the reviewed index or commit.',
  ],
  'facts-unavailable': ['doubts', 'The tree, the settings or a state file could not be read.'],
  'required-command-missing': ['doubts', 'A command in `requiredCommands` has no current pass.'],
  'no-test-run': ['doubts', 'No test run has been witnessed.'],
  'run-reported': ['doubts', 'The latest test run was only reported by the agent.'],
  'run-outside': ['doubts', 'The latest test run was outside the workspace.'],
  'run-narrowed': ['doubts', 'The latest test run was filtered.'],
  'run-elsewhere': ['doubts', 'The latest test run does not cover the changed code.'],
  'run-unfinished': ['doubts', 'The latest test run is still going.'],
  'run-stale': ['doubts', 'The tree changed after the latest test run.'],
  'run-unclear': ['doubts', 'The latest test run neither passed nor failed.'],

  'reviewer-approved': ['supports', 'The reviewer approved.'],
  'objection-dismissed': ['supports', 'The reviewer objected, and the user dismissed all of its findings.'],
  'approved-earlier': ['supports', 'Some files were not sent, because their diffs were already approved.'],
  'scope-limited': ['supports', 'The verdict covers only the paths given in `only`.'],
  'run-passed': ['supports', 'A run passed on this tree.'],
  'documentation-only': ['supports', 'Only documentation changed, so no run is needed.'],
  'tests-not-required': ['supports', '`requireTests` is off for this workspace.'],
  'files-named-only': [
    'supports',
    'Some files, such as lockfiles, were named to the reviewer and not shown.',
  ],
  'run-flaky': ['supports', 'A command failed and then passed on the same tree. This is also a warning.'],
} as const satisfies Record<string, [Effect, string]>;

export type ReasonCode = keyof typeof reasonCodes;

export type Reason = {
  code: ReasonCode;
  effect: Effect;
  /** For a reader. Unless it supports, it starts with what to do. */
  text: string;
  /** The id of the run that it rests on. */
  runId?: string;
  /** The user should hear of it whatever the verdict. */
  isWarning?: true;
};

export function makeReason(
  code: ReasonCode,
  text: string,
  details?: Pick<Reason, 'runId' | 'isWarning'>,
): Reason {
  return { code, effect: reasonCodes[code][0], text, ...details };
}
