/** `blocks` requests changes, `doubts` prevents an approval, and `supports` is shown only with an approval. */
export type Effect = 'blocks' | 'doubts' | 'supports';

/** Every reason that a rule can give. The reference is generated from this table, and the codes are public. */
export const reasonCodes = {
  'reviewer-objected': ['blocks', 'The reviewer requested changes.'],
  'finding-open': ['blocks', 'A verified critical or major finding is open.'],
  'run-failed': ['blocks', 'A test, a build or a required lint failed on this tree.'],
  'proof-failed': ['blocks', '`requireProof` is on, and no test needs the change.'],

  'part-unanswered': ['doubts', 'A part of the change, or a member of the panel, got no answer.'],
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
  'finding-unruled': ['doubts', 'The reviewer gave no ruling on a finding that dualbrain raised.'],
  'no-check': ['doubts', 'A package with changed code has no test or build check.'],
  'check-missing': ['doubts', 'A check that the change needs has not been run.'],
  'check-could-not-run': ['doubts', 'A check could not start, as for a missing toolchain.'],
  'run-reported': ['doubts', 'The latest run of a check was only reported by the agent.'],
  'run-outside': ['doubts', 'The latest run of a check was outside the workspace.'],
  'run-narrowed': [
    'doubts',
    'The latest run was not the whole check: it had a filter, a chosen file or a variable.',
  ],
  'run-unfinished': ['doubts', 'A check is still running.'],
  'run-stale': ['doubts', 'The code changed after the latest run of a check.'],
  'run-cached': ['doubts', 'The latest run of a check replayed a cached result.'],
  'run-unclear': ['doubts', 'The latest run of a check neither passed nor failed.'],
  'proof-missing': ['doubts', '`requireProof` is on, and no proof says whether a test needs the change.'],

  'reviewer-approved': ['supports', 'The reviewer approved.'],
  'objection-dismissed': ['supports', 'The reviewer objected, and the user dismissed all of its findings.'],
  'approved-earlier': ['supports', 'Some files were not sent, because their diffs were already approved.'],
  'scope-limited': ['supports', 'The verdict covers only the paths given in `only`.'],
  'run-passed': ['supports', 'A run passed on this tree.'],
  'change-proven': ['supports', 'A test fails without the change.'],
  'change-untested': ['supports', 'No test needs the change, or the change to some of its files.'],
  'proof-unknown': ['supports', 'The proof could not tell whether a test needs the change.'],
  'failed-before': ['supports', 'Some tests fail in the same way at the base. This is also a warning.'],
  'documentation-only': ['supports', 'Only documentation changed, so no run is needed.'],
  'tests-not-required': ['supports', '`requireTests` is off for this workspace.'],
  'files-named-only': [
    'supports',
    'Some files, such as lockfiles, were named to the reviewer and not shown.',
  ],
  'no-test-ran': ['supports', 'A package has a build and no tests, so the approval rests on its build.'],
  'files-unchecked': ['supports', 'Some changed files belong to no package that has a check.'],
  'known-failures': [
    'supports',
    'A run failed only in tests that `knownFailures` lists, or that fail alike at the base.',
  ],
  'lint-failed': ['supports', 'A lint that is not required failed. This is also a warning.'],
  'check-removed': ['supports', 'The settings remove a check that was found. This is also a warning.'],
  'run-flaky': ['supports', 'A command failed and then passed on the same tree. This is also a warning.'],
} as const satisfies Record<string, [Effect, string]>;

/** What an approval can rest on. It is named for the first of these that any part of the change rests on. */
export const bases = ['settings', 'build', 'proof', 'tests', 'documentation'] as const;
export type Basis = (typeof bases)[number];

export type ReasonCode = keyof typeof reasonCodes;

export type Reason = {
  code: ReasonCode;
  effect: Effect;
  /** For a reader. Unless it supports, it starts with what to do. */
  text: string;
  /** The id of the run that it rests on. */
  runId?: string;
  /** The run or check that it is about. Of several reasons about one, only the first is kept. */
  subject?: string;
  /** What an approval would rest on because of it. */
  basis?: Basis;
  /** The user should hear of it whatever the verdict. */
  isWarning?: true;
};

export function makeReason(
  code: ReasonCode,
  text: string,
  details?: Pick<Reason, 'runId' | 'subject' | 'basis' | 'isWarning'>,
): Reason {
  return { code, effect: reasonCodes[code][0], text, ...details };
}
