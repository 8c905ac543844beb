/** A count is null where the runner prints none. */
export type TestCounts = { passed: number | null; failed: number | null; skipped: number | null };

/** What a command line and its output say about tests. */
export type TestResult = {
  /** Null for a command that is no test run. */
  outcome: 'passed' | 'failed' | 'unknown' | null;
  /** Why the outcome is unknown, as a clause: "a pipe, `;` or `||` hides its exit code". */
  unknownBecause?: string;
  tests: TestCounts | null;
  failingTests: string[];
  /** The run finished, and `failingTests` accounts for every one of its failures. */
  allFailuresNamed: boolean;
  /** False where no test started, as after a typing mistake. Such a run neither passes nor fails. */
  started: boolean;
  /** Filtered by test name. */
  narrowed: boolean;
};

/** Where a command did its work. */
export type RunLocation = {
  /** Equal for runs of one test command: "npm test", or "cd packages/a && npm test". */
  identity: string;
  /** The folder that it tested, relative to the root, with forward slashes; '' for the root itself. */
  folder: string;
  /** Each folder that it tested. Where there are several, `folder` is only what holds them all. */
  folders: string[];
  /** It ran outside the workspace, so it is never current. */
  outside: boolean;
};

/** One command in a workspace's ledger, with its command line and output redacted. */
export type Run = TestResult &
  RunLocation & {
    /** Short and stable; the reviewer asks for a command's output by it. */
    id: string;
    command: string;
    cwd: string;
    startedAt: number;
    status: 'finished' | 'running' | 'cancelled' | 'denied';
    exitCode: number | null;
    output: string;
    /** `reported` was typed by the agent, so it is no proof. */
    source: 'transcript' | 'run' | 'reported';
    conversationId?: string;
    /** Equal for runs known to have run on the same content; absent where that content is not known. */
    tree?: string;
    /** The files that a test run wrote itself, such as a `junit.xml`, relative to the root. */
    wrote: string[];
  };

/** A run, judged against the work tree as it is now. */
export type Evidence = Run & {
  current: boolean;
  /** Why it is not current, as a clause: "src/a.ts changed". */
  staleBecause?: string;
};
