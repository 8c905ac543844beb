import assert from 'node:assert/strict';
import test from 'node:test';
import { decide } from '../../src/verdict/decide.ts';

const pass = (fields = {}) => ({
  id: 'r1',
  command: 'npm test',
  identity: fields.command ?? 'npm test',
  folders: [''],
  status: 'finished',
  exitCode: 0,
  outcome: 'passed',
  tests: { passed: 5, failed: 0, skipped: 0 },
  failingTests: [],
  allFailuresNamed: true,
  source: 'transcript',
  started: true,
  narrowed: false,
  outside: false,
  current: true,
  ...fields,
});
const fail = (fields) =>
  pass({
    id: 'r2',
    exitCode: 1,
    outcome: 'failed',
    tests: { passed: 4, failed: 1, skipped: 0 },
    failingTests: ['tide.test.ts > rounds'],
    ...fields,
  });
const unknown = (fields) =>
  pass({ outcome: 'unknown', unknownBecause: 'a pipe hides its exit code', ...fields });
const unloaded = fail({ command: 'pytest', tests: { passed: 0, failed: 1, skipped: 0 } });
const stale = { current: false, staleBecause: 'src/a.ts changed' };
const typo = pass({ command: 'npm tset', exitCode: 1, outcome: null, tests: null, started: false });
const lint = (exitCode) => pass({ command: 'npm run lint', outcome: null, tests: null, exitCode });
const finding = (fields) => ({
  id: 'F1',
  severity: 'major',
  verified: true,
  file: 'src/a.ts',
  line: 3,
  ...fields,
});
const rules = (fields) => ({ requiredCommands: [], knownFailures: [], requireTests: true, ...fields });

const reply = (markers, findingsReadable = true) => ({ opinions: [{ markers, findingsReadable }] });

const inOrder = {
  ...reply(['approved']),
  openFindings: [],
  evidence: [pass()],
  rules: rules(),
  changedFiles: ['src/a.ts'],
  gaps: [],
  unavailable: [],
  namedOnly: [],
  changedSinceReview: [],
};

const table = {
  approved: [
    ['all is in order', {}, /`npm test` passed on this tree \(5 passed, run r1\)/],
    ['a run by `dualbrain run`', { evidence: [pass({ source: 'run' })] }, /passed/],
    ['a minor finding', { openFindings: [finding({ severity: 'minor' })] }, /approved/],
    [
      'a stale failure of another command',
      { evidence: [fail({ command: 'pytest', ...stale }), pass()] },
      /passed/,
    ],
    ['a reported failure', { evidence: [pass(), fail({ source: 'reported' })] }, /passed/],
    ['a mistyped command', { evidence: [pass(), typo] }, /passed/],
    ['a failure, then a pass, on one tree', { evidence: [fail(), pass()] }, /flaky/],
    [
      'a runner that loaded no test, and passed under its launcher',
      { evidence: [unloaded, pass({ command: 'uv run pytest' })] },
      /uv run pytest/,
    ],
    ['a run of the changed package', { evidence: [pass({ folders: ['src'] })] }, /passed/],
    ['documentation alone', { evidence: [], changedFiles: ['README.md', 'docs/a.png'] }, /documentation/],
    ['settings that ask for no tests', { evidence: [], rules: rules({ requireTests: false }) }, /no tests/],
    [
      'only known failures',
      { evidence: [fail()], rules: rules({ knownFailures: ['rounds'] }) },
      /known failures/,
    ],
    [
      'every required command',
      { evidence: [lint(0), pass()], rules: rules({ requiredCommands: ['npm run lint', 'npm  test'] }) },
      /lint/,
    ],
    ['a lockfile beside code', { namedOnly: ['package-lock.json'] }, /names of package-lock.json/],
  ],
  changes_requested: [
    ['the reviewer’s word', reply(['changes_requested']), /reviewer requested/],
    ['a verified major finding', { openFindings: [finding()] }, /F1.*src\/a.ts:3/],
    [
      'a verified critical finding and no marker',
      { ...reply([]), openFindings: [finding({ severity: 'critical' })] },
      /F1/,
    ],
    [
      'a pass, then a failure',
      { evidence: [pass(), fail()] },
      /failed on this tree \(run r2\): tide.test.ts > rounds/,
    ],
    [
      'a failure, then an unclear run',
      { evidence: [fail(), unknown(), pass({ command: 'pytest' })] },
      /failed/,
    ],
    [
      'a failure, then another command’s pass',
      { evidence: [fail(), pass({ command: 'npm test -- a.ts' })] },
      /failed/,
    ],
    [
      'a failure, then a pass that a variable narrowed',
      { evidence: [fail(), pass({ narrowed: true })] },
      /failed/,
    ],
    [
      'a file that failed to load, then a pass of another',
      { evidence: [unloaded, pass({ command: 'uv run pytest b.py' })] },
      /failed/,
    ],
    [
      'a failed test, then a pass under another launcher',
      { evidence: [fail({ command: 'pytest' }), pass({ command: 'uv run pytest' })] },
      /failed/,
    ],
    [
      'a failure beside a documentation change',
      { evidence: [fail()], changedFiles: ['README.md'] },
      /failed/,
    ],
    [
      'a failure that only resembles a known one',
      { evidence: [fail()], rules: rules({ knownFailures: ['ounds'] }) },
      /failed/,
    ],
    [
      'a known failure beside a new one',
      {
        evidence: [fail({ failingTests: ['rounds', 'floors'] })],
        rules: rules({ knownFailures: ['rounds'] }),
      },
      /failed/,
    ],
    [
      'a runner that loaded no test, then a narrowed pass under its launcher',
      { evidence: [unloaded, pass({ command: 'uv run pytest', narrowed: true })] },
      /failed/,
    ],
    [
      'a known failure among unnamed ones',
      { evidence: [fail({ allFailuresNamed: false })], rules: rules({ knownFailures: ['rounds'] }) },
      /failed/,
    ],
  ],
  inconclusive: [
    ['no marker', reply([]), /no verdict/],
    ['a reviewer who cannot review', reply(['cannot_review']), /could not read the change/],
    [
      'an unverified critical finding',
      { openFindings: [finding({ severity: 'critical', verified: false })] },
      /^check F1/,
    ],
    ['both markers', reply(['approved', 'changes_requested']), /both/],
    ['findings that cannot be read', reply(['approved'], false), /could not be read/],
    ['no run', { evidence: [] }, /^run the tests/],
    ['only a linter', { evidence: [lint(0)] }, /^run the tests/],
    ['only a mistyped command', { evidence: [typo] }, /^run the tests/],
    ['a stale run', { evidence: [pass(stale)] }, /^run the tests again: src\/a.ts changed after `npm test`$/],
    ['a reported run', { evidence: [pass({ source: 'reported' })] }, /only reported/],
    ['a run outside', { evidence: [pass({ outside: true })] }, /outside/],
    ['a narrowed run', { evidence: [pass({ narrowed: true })] }, /narrowed/],
    ['a run of another package', { evidence: [pass({ folders: ['sr'] })] }, /covers only sr/],
    [
      'a package whose only change is prose',
      { evidence: [pass({ folders: ['b'] })], changedFiles: ['a/x.ts', 'b/README.md'] },
      /covers only b/,
    ],
    [
      'two packages beside the changed one',
      { evidence: [pass({ folders: ['pkg/a', 'pkg/b'] })], changedFiles: ['pkg/c/x.go'] },
      /covers only pkg\/a, pkg\/b/,
    ],
    ['an unclear run', { evidence: [unknown()] }, /a pipe hides/],
    ['a run still going', { evidence: [unknown({ status: 'running', exitCode: null })] }, /still running/],
    [
      'text files that are no documentation',
      { evidence: [], changedFiles: ['requirements.txt'] },
      /^run the tests/,
    ],
    [
      'Markdown that is a test’s input',
      { evidence: [], changedFiles: ['test/fixtures/a.md'] },
      /^run the tests/,
    ],
    [
      'a required command that did not run',
      { rules: rules({ requiredCommands: ['npm run e2e'] }) },
      /run `npm run e2e`/,
    ],
    [
      'a required linter that failed',
      { evidence: [lint(0), lint(1), pass()], rules: rules({ requiredCommands: ['npm run lint'] }) },
      /lint/,
    ],
    [
      'a required command that ran in a subfolder',
      {
        evidence: [pass({ identity: 'cd src && npm test', folders: ['src'] })],
        rules: rules({ requiredCommands: ['npm test'] }),
      },
      /run `npm test` in the workspace’s root/,
    ],
    [
      'a required linter where no tests are asked for',
      { evidence: [lint(1)], rules: rules({ requireTests: false, requiredCommands: ['npm run lint'] }) },
      /lint/,
    ],
    [
      'a required linter that passed on an earlier tree',
      { evidence: [{ ...lint(0), ...stale }, pass()], rules: rules({ requiredCommands: ['npm run lint'] }) },
      /run `npm run lint`/,
    ],
    [
      'a command from testCommands that skipped every test',
      { evidence: [pass({ tests: { passed: 0, failed: 0, skipped: 5 } })] },
      /no test passed/,
    ],
    ['part of the change unseen', { gaps: [{ kind: 'paged' }] }, /review again/],
    ['a review with no parts', { opinions: [] }, /no verdict/],
    [
      'one part of two with no verdict',
      { opinions: [...reply(['approved']).opinions, ...reply([]).opinions] },
      /no verdict/,
    ],
    ['a ledger that cannot be read', { unavailable: ['ledger.json is damaged.'] }, /ledger.json is damaged/],
    ['an edit since the packet', { changedSinceReview: ['src/b.ts'] }, /src\/b.ts changed/],
  ],
};

for (const [verdict, rows] of Object.entries(table)) {
  for (const [name, facts, reason] of rows) {
    test(`${verdict}: ${name}`, () => {
      const judgement = decide({ ...inOrder, ...facts });
      assert.equal(judgement.verdict, verdict);
      assert.ok(
        judgement.reasons.some(({ text }) => reason.test(text)),
        JSON.stringify(judgement.reasons),
      );
    });
  }
}
