// What an output can show besides a summary.

export const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), 'm');

/** A file, package or build failed, whether or not a summary survives to say so. */
export const BROKEN = anyOf(
  /^ ?FAIL\b/,
  /^error: (?:[Tt]est failed|could not compile)/,
  /^Test Run Aborted/,
  /^(?:\[INFO\] )?BUILD FAIL/,
);

/** The failures that have names may not be all that is wrong. */
export const MORE_MAY_BE_WRONG = anyOf(
  /^<truncated \d+/,
  /stopping after \d+ failures|Interrupted: \d+ error|^Bail out!|^panic: |^ {2}\d+ did not run$/,
  /[Cc]overage.*(?:threshold|not reached)/,
);
