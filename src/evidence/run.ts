import * as v from 'valibot';
import { optionalString, stringList } from '../core/state-file.ts';

const count = v.nullable(v.number());
const countsShape = v.object({ passed: count, failed: count, skipped: count });

/** A count is null where the runner prints none. */
export type TestCounts = v.InferInput<typeof countsShape>;

const resultShape = v.object({
  /** Null for a command that is not a test run. */
  outcome: v.nullable(v.picklist(['passed', 'failed', 'unknown'])),
  /** Why the outcome is unknown, as a clause: "a pipe, `;` or `||` hides its exit code". */
  unknownBecause: optionalString,
  tests: v.nullable(countsShape),
  failingTests: stringList,
  /** The run finished, and `failingTests` accounts for every one of its failures. */
  allFailuresNamed: v.boolean(),
  /** False where no test started, as after a typing mistake. Such a run neither passes nor fails. */
  started: v.boolean(),
  /** Filtered by test name. */
  narrowed: v.boolean(),
});

/** What a command line and its output say about tests. */
export type TestResult = v.InferInput<typeof resultShape>;

const locationShape = v.object({
  /** Equal for runs of one test command: "npm test", or "cd packages/a && npm test". */
  identity: v.string(),
  /** The folder that it tested, relative to the root, with forward slashes; '' for the root itself. */
  folder: v.string(),
  /** Each folder that it tested. Where there are several, `folder` is their common parent. */
  folders: stringList,
  /** It ran outside the workspace, so it is never current. */
  outside: v.boolean(),
  /** Where each command of its line worked, less `cd` and the like; null where that is outside or not known. */
  stepFolders: v.optional(v.array(v.nullable(v.string()))),
});

/** Where a command did its work. */
export type RunLocation = v.InferInput<typeof locationShape>;

export const runShape = v.object({
  ...resultShape.entries,
  ...locationShape.entries,
  /** Short and stable; the reviewer asks for a command's output by it. */
  id: v.string(),
  command: v.string(),
  cwd: v.string(),
  startedAt: v.number(),
  status: v.picklist(['finished', 'running', 'cancelled', 'denied']),
  exitCode: v.nullable(v.number()),
  output: v.string(),
  /** `reported` was typed by the agent, so it is no proof. */
  source: v.picklist(['transcript', 'run', 'reported']),
  conversationId: optionalString,
  /** The folder that its runner was given, where that held every test of the package. */
  allTestsIn: optionalString,
  /** Set for a line that is no test run, but builds or lints. */
  kind: v.optional(v.picklist(['build', 'lint'])),
  /** The recorded line may not be all of what ran, because it was cut or the host rewrote it. */
  uncertain: v.optional(v.boolean()),
  /** The variables that it inherited and that filter tests, each as `NAME=value`. */
  inherited: v.optional(stringList),
  /** The check that dualbrain ran it as. */
  check: v.optional(v.object({ command: v.string(), folder: v.string() })),
  /** Equal for runs known to have run on the same content; absent where that content is not known. */
  tree: optionalString,
  /** The files that a test run or a build wrote itself, such as a `junit.xml`, relative to the root. */
  wrote: stringList,
});

/** One command in a workspace's ledger, with its command line and output redacted. */
export type Run = v.InferInput<typeof runShape>;

/** Whether a run is a test, a build, a lint or some other check. */
export const checksCode = ({ outcome, kind, check }: Run): boolean =>
  outcome !== null || kind !== undefined || check !== undefined;

/** A run, compared with the work tree as it is now. */
export type Evidence = Run & {
  current: boolean;
  /** Why it is not current, as a clause: "src/a.ts changed". */
  staleBecause?: string;
  /** It is not current, but no code has changed, so it still counts for a verdict. */
  onlyDocumentationChanged?: true;
};
