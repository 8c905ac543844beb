// The rules about checks and runs. Unless a row says otherwise, the project's one check is `npm test`.
import assert from 'node:assert/strict';
import test from 'node:test';
import { decide } from '../../src/verdict/decide.ts';
import {
  build,
  BUILD,
  check,
  exited,
  fail,
  inOrder,
  pass,
  stale,
  testVerdicts,
  withChecks,
  within,
  withRules,
} from './facts.js';

const ran = (...evidence) => ({ evidence });
const unclear = pass({
  command: 'npm test | tail',
  outcome: 'unknown',
  unknownBecause: 'a pipe hides its exit code',
});
const unloaded = fail({ command: 'pytest', tests: { passed: 0, failed: 1, skipped: 0 } });
const typo = exited('npm tset', 1);
const skippedAll = pass({ outcome: 'unknown', tests: { passed: 0, failed: 0, skipped: 5 } });
const lint = (exitCode, fields) => exited('npm run lint', exitCode, fields);
const beforeDocs = { current: false, staleBecause: 'README.md changed', onlyDocumentationChanged: true };

const LINT = check('npm run lint', 'lint');
const noChecks = withChecks();
const python = withChecks(check('pytest'));
const lintRequired = withChecks(check('npm test'), { ...LINT, required: true });
const known = withRules({ knownFailures: ['rounds'] });
const noTestsWanted = withRules({ requireTests: false });
const [A, B] = ['a', 'b'].map((folder) => check('npm test', 'test', { folder }));
const bothChanged = { ...withChecks(A, B), changedFiles: ['a/x.ts', 'b/x.ts'] };
const testsAdded = withChecks(check('npm test', 'test', { addedByChange: true }), BUILD);
const userAdded = (...commands) =>
  withChecks(check('npm test'), ...commands.map((command) => check(command, 'test', { addedByUser: true })));

testVerdicts({
  'approved on tests': [
    ['a run by `dualbrain run`', ran(pass({ source: 'run' })), 'run-passed'],
    ['a summary that cannot be read', ran(pass({ outcome: 'unknown', tests: null })), 'run-passed'],
    [
      'a pass from before an edit to documentation',
      ran(pass(beforeDocs)),
      'run-passed',
      /before an edit to doc/,
    ],
    ['a stale failure of another command', ran(fail({ command: 'pytest', ...stale }), pass()), 'run-passed'],
    ['a reported failure', ran(pass(), fail({ source: 'reported', current: false })), 'run-passed'],
    ['a mistyped command', ran(pass(), typo), 'run-passed'],
    ['a failure, then a pass, on one tree', ran(fail(), pass()), 'run-passed run-flaky'],
    [
      'a failure, then a pass of the runner that the script calls',
      {
        ...withChecks(check('npm test', 'test', { runs: ['jest'] })),
        ...ran(fail(), pass({ command: 'npx jest' })),
      },
      'run-passed',
    ],
    [
      'a runner that loaded no test, and passed under its launcher',
      { ...python, ...ran(unloaded, pass({ command: 'uv run pytest' })) },
      'run-passed',
    ],
    [
      'only known failures',
      { ...known, ...ran(fail()) },
      'known-failures run-passed',
      /apart from the known/,
    ],
    [
      'known failures where no check was found',
      { ...noChecks, ...known, ...ran(fail({ command: 'pytest' })) },
      'known-failures run-passed',
    ],
    ['every required command', { ...lintRequired, ...ran(lint(0), pass()) }, 'run-passed run-passed', /lint/],
    ['a required test, told once', withChecks(check('npm test', 'test', { required: true })), 'run-passed'],
    ['a red lint that is no check', ran(pass(), lint(1)), 'lint-failed run-passed'],
    [
      'a red lint check',
      { ...withChecks(check('npm test'), LINT), ...ran(pass(), lint(1)) },
      'lint-failed run-passed',
    ],
    [
      'a red build that went on to pass, and then an edit',
      { ...withChecks(check('npm test'), BUILD), ...ran(build(1, stale), build(0, stale), pass()) },
      'run-passed',
    ],
    ['a build that was not run', withChecks(check('npm test'), BUILD), 'run-passed'],
    [
      'a known runner where no check was found',
      { ...noChecks, ...ran(pass({ command: 'pytest' })) },
      'run-passed',
    ],
    ['both changed packages', { ...bothChanged, ...ran(within('a'), within('b')) }, 'run-passed run-passed'],
    [
      'a check above both packages',
      { ...bothChanged, ...withChecks(check('npm test', 'test', { covers: ['a', 'b'] }), A, B) },
      'run-passed',
    ],
    [
      'a package whose only change is prose',
      { ...bothChanged, changedFiles: ['a/x.ts', 'b/README.md'], ...ran(within('a')) },
      'run-passed',
    ],
    [
      'a file beside the packages',
      { ...bothChanged, changedFiles: ['compose.yml'], ...ran(within('b')) },
      'run-passed files-unchecked',
    ],
    ['the user’s own check', { ...userAdded('make ci'), ...ran(exited('make ci', 0)) }, 'run-passed'],
    ['new tests, and the build', { ...testsAdded, ...ran(pass(), build(0)) }, 'run-passed run-passed'],
    ['tests that pass where none are asked for', noTestsWanted, 'run-passed'],
    [
      'a removed check',
      { project: { ...inOrder.project, removed: [check('pytest')] } },
      'run-passed check-removed',
      /`pytest`/,
    ],
  ],
  'approved on build': [
    ['a project with only a build', { ...withChecks(BUILD), ...ran(build(0)) }, 'run-passed no-test-ran'],
    [
      'one package of two with only a build',
      {
        ...bothChanged,
        ...withChecks(A, { ...BUILD, folder: 'b' }),
        ...ran(within('a'), within('b', build(0))),
      },
      'run-passed run-passed no-test-ran',
    ],
  ],
  'approved on documentation': [
    [
      'documentation alone',
      { ...lintRequired, ...ran(), changedFiles: ['README.md', 'docs/a.png'] },
      'documentation-only',
    ],
  ],
  'approved on settings': [
    ['settings that ask for no tests', { ...noTestsWanted, ...ran() }, 'tests-not-required'],
    [
      'one package of two untested',
      { ...noTestsWanted, ...bothChanged, ...ran(within('a')) },
      'tests-not-required',
    ],
  ],
  changes_requested: [
    [
      'a pass, then a failure',
      ran(pass(), fail()),
      'run-failed',
      /failed on this tree \(run r2\): tide.test.ts > rounds/,
    ],
    ['a failure, then an unclear run', ran(fail(), unclear, pass({ command: 'pytest' })), 'run-failed'],
    ['a failure, then a pass of one file', ran(fail(), pass({ command: 'npm test -- a.ts' })), 'run-failed'],
    [
      'a failure, an edit to the README, then a pass of one file',
      ran(fail(beforeDocs), pass({ command: 'node --test a.test.js' })),
      'run-failed',
    ],
    [
      'a failure, then a pass with a variable',
      ran(fail(), pass({ command: 'QUICK=1 npm test' })),
      'run-failed',
    ],
    [
      'a file that failed to load, then a pass of another',
      { ...python, ...ran(unloaded, pass({ command: 'uv run pytest b.py' })) },
      'run-failed',
    ],
    [
      'a runner that loaded no test, then a narrowed pass',
      { ...python, ...ran(unloaded, pass({ command: 'uv run pytest -k a', narrowed: true })) },
      'run-failed',
    ],
    ['a red run that is no check', ran(fail({ command: './manage.py test' }), pass()), 'run-failed'],
    ['a red build', { ...withChecks(check('npm test'), BUILD), ...ran(pass(), build(2)) }, 'run-failed'],
    ['a red build that is no check', ran(pass(), build(2)), 'run-failed'],
    [
      'a red check that looks like no test',
      { ...userAdded('./verify'), ...ran(exited('./verify', 1)) },
      'run-failed',
    ],
    [
      'a red package that did not change',
      { ...bothChanged, changedFiles: ['a/x.ts'], ...ran(within('a'), within('b', fail())) },
      'run-failed',
    ],
    [
      'a failure beside a documentation change',
      { ...ran(fail()), changedFiles: ['README.md'] },
      'run-failed',
    ],
    ['a failure where no tests are asked for', { ...noTestsWanted, ...ran(fail()) }, 'run-failed'],
    [
      'a failure that only resembles a known one',
      { ...withRules({ knownFailures: ['ounds'] }), ...ran(fail()) },
      'run-failed',
    ],
    [
      'a known failure beside a new one',
      { ...known, ...ran(fail({ failingTests: ['rounds', 'floors'] })) },
      'run-failed',
    ],
    [
      'a known failure among unnamed ones',
      { ...known, ...ran(fail({ allFailuresNamed: false })) },
      'run-failed',
    ],
    ['a failure with no names', { ...known, ...ran(fail({ failingTests: [] })) }, 'run-failed'],
    [
      'a required linter that failed',
      { ...lintRequired, ...ran(lint(0), lint(1), pass()) },
      'run-failed',
      /lint/,
    ],
  ],
  inconclusive: [
    [
      'a red build, an edit, and green tests',
      { ...withChecks(check('npm test'), BUILD), ...ran(build(1, stale), pass()) },
      'run-stale',
      /^run `npm run build` again: its last run failed/,
    ],
    [
      'Python with no check, beside a package in JavaScript',
      { ...withChecks({ ...A, extensions: ['js'] }), changedFiles: ['api/app.py'], ...ran(within('a')) },
      'no-check',
      /api\/app.py has no check/,
    ],
    [
      'a new manifest that takes a file out of the base’s package',
      {
        ...withChecks(check('npm test'), { ...A, addedByChange: true }),
        changedFiles: ['a/x.ts'],
        ...ran(within('a')),
      },
      'check-missing',
      /^run `npm test`:/,
    ],
    ['no run', ran(), 'check-missing', /^run `npm test`: /],
    ['only a linter', { ...withChecks(check('npm test'), LINT), ...ran(lint(0)) }, 'check-missing'],
    ['only the build', { ...withChecks(check('npm test'), BUILD), ...ran(build(0)) }, 'check-missing'],
    ['only a mistyped command', ran(typo), 'check-missing'],
    ['a stale run', ran(pass(stale)), 'run-stale', /^run `npm test` again: src\/a.ts changed/],
    ['a reported run', ran(pass({ source: 'reported', current: false })), 'run-reported', /only reported/],
    ['a narrowed run', ran(pass({ command: 'npm test -- -t a', narrowed: true })), 'run-narrowed'],
    ['another script', ran(pass({ command: 'npm run test:zero' })), 'run-narrowed'],
    ['an unclear run', ran(unclear), 'run-unclear', /hides its exit code/],
    ['a run outside the workspace', ran(pass({ outside: true, current: false })), 'run-outside'],
    ['a replayed result', ran(pass({ output: '>>> FULL TURBO' })), 'run-cached', /exactly so.*cached result/],
    [
      'a check that could not start',
      ran(exited('npm test', 127, { output: 'sh: 1: npm: not found' })),
      'check-could-not-run',
    ],
    ['a run that skipped every test', ran(skippedAll), 'run-unclear'],
    [
      'a known failure that is the only test',
      { ...known, ...ran(fail({ tests: { passed: 0, failed: 1, skipped: 0 } })) },
      'run-unclear',
    ],
    [
      'a run still going',
      ran(pass({ outcome: 'unknown', status: 'running', exitCode: null, current: false })),
      'run-unfinished',
    ],
    [
      'a check that dualbrain is running',
      { ...ran(), ownAttempts: [{ check: check('npm test'), state: 'running' }] },
      'run-unfinished',
    ],
    [
      'a missing toolchain',
      {
        ...ran(),
        ownAttempts: [{ check: check('npm test'), state: 'missing', why: { text: 'npm is not installed' } }],
      },
      'check-could-not-run',
      /not installed/,
    ],
    [
      'one changed package of two',
      { ...bothChanged, ...ran(within('a')) },
      'check-missing',
      /^run `npm test` in b: /,
    ],
    [
      'a file beside packages that were not tested',
      { ...bothChanged, changedFiles: ['compose.yml'], ...ran() },
      'check-missing',
    ],
    [
      'a file beside packages that were only linted',
      {
        ...withChecks({ ...LINT, folder: 'a' }),
        changedFiles: ['compose.yml'],
        ...ran(within('a', lint(0))),
      },
      'no-check',
    ],
    [
      'a package with no check, beside one that passed',
      {
        project: { ...withChecks(A).project, packages: ['a', 'b'] },
        changedFiles: ['b/x.ts'],
        ...ran(within('a')),
      },
      'no-check',
    ],
    [
      'a package that the check above does not include',
      { project: { ...inOrder.project, packages: ['', 'b'] }, changedFiles: ['b/x.py'] },
      'no-check',
    ],
    ['no check at all', { ...noChecks, ...ran() }, 'no-check', /dualbrain checks add COMMAND/],
    [
      'no check, and a stale run',
      { ...noChecks, ...ran(pass({ command: 'pytest', ...stale })) },
      'run-stale',
    ],
    [
      'no check, and a run of one file',
      { ...noChecks, ...ran(pass({ command: 'pytest a.py' })) },
      'no-check',
    ],
    [
      'no check, and a run in another folder',
      { ...noChecks, ...ran(within('sr', pass({ command: 'pytest' }))) },
      'no-check',
    ],
    [
      'no check, and every test skipped',
      { ...noChecks, ...ran({ ...skippedAll, command: 'pytest' }) },
      'no-check',
    ],
    ['the found check in place of the user’s', userAdded('make ci'), 'run-narrowed'],
    [
      'one of the user’s two checks',
      { ...userAdded('make ci', './e2e'), ...ran(exited('make ci', 0)) },
      'check-missing',
      /e2e/,
    ],
    ['new tests in place of the build', testsAdded, 'check-missing', /npm run build/],
    [
      'text files that are no documentation',
      { ...ran(), changedFiles: ['requirements.txt'] },
      'check-missing',
    ],
    ['a script with a document’s name', { ...ran(), changedFiles: ['bin/changelog'] }, 'check-missing'],
    ['Markdown that is a test’s input', { ...ran(), changedFiles: ['test/fixtures/a.md'] }, 'check-missing'],
    ['a required command that did not run', lintRequired, 'check-missing', /run `npm run lint`/],
    [
      'a required linter that passed on an earlier tree',
      { ...lintRequired, ...ran(lint(0, stale), pass()) },
      'run-stale',
    ],
    [
      'a required command that ran in a subfolder',
      { ...lintRequired, ...ran(within('src', lint(0)), pass()) },
      'check-missing',
    ],
    [
      'a required linter where no tests are asked for',
      { ...lintRequired, ...noTestsWanted, ...ran() },
      'check-missing',
      /lint/,
    ],
  ],
});

test('a verdict names the runs that it rests on, and warns whatever it is', () => {
  const approved = decide({ ...inOrder, ...ran(pass(), lint(1)) });
  const refused = decide({ ...inOrder, ...ran(pass(), fail({ command: 'pytest' }), lint(1)) });
  assert.deepEqual([approved.runs, refused.runs], [['r1'], ['r2']]);
  for (const { warnings } of [approved, refused])
    assert.match(warnings.join(), /^the lint `npm run lint` failed/);
});

test('a flaky run, a removed check and an unreadable state file are warned of', () => {
  for (const [facts, warning] of [
    [ran(fail(), pass(), unclear), /`npm test` is flaky/],
    [{ project: { ...inOrder.project, removed: [check('pytest')] } }, /remove the test check `pytest`/],
    [{ unavailable: ['ledger.json is damaged.'] }, /ledger.json/],
  ]) {
    assert.match(decide({ ...inOrder, ...facts }).warnings.join(), warning);
  }
});
