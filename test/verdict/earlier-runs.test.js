// What a run still means after an edit, or after a later run of its check.
import {
  build,
  BUILD,
  check,
  exited,
  fail,
  pass,
  stale,
  TEST,
  testVerdicts,
  withChecks,
  within,
  withRules,
} from './facts.js';

const besideTests = (other, ...runs) => ({ ...withChecks(TEST, other), evidence: [...runs, pass()] });
const inPackage = (original) => ({ ...original, folder: 'a' });
const redBuildInPackage = (...runs) => ({
  ...withChecks(inPackage(TEST), inPackage(BUILD), { ...BUILD, covers: ['a'] }),
  changedFiles: ['a/x.ts'],
  evidence: [within('a', build(1, stale)), within('a'), ...runs],
});

testVerdicts({
  'approved on tests': [
    [
      'a red build on older code, where no tests are asked for',
      { ...besideTests(BUILD, build(1, stale)), ...withRules({ requireTests: false }) },
      'run-passed',
    ],
    [
      'a red lint on older code',
      besideTests(check('npm run lint', 'lint'), exited('npm run lint', 1, stale)),
      'run-passed',
    ],
    ['a red build, an edit, and a green build', besideTests(BUILD, build(1, stale), build(0)), 'run-passed'],
    [
      'a red build that was only reported',
      besideTests(BUILD, build(1, { source: 'reported', current: false })),
      'run-passed',
    ],
    [
      'a red build outside the workspace',
      besideTests(BUILD, build(1, { outside: true, current: false })),
      'run-passed',
    ],
    [
      'a red build of a package, an edit, and a green build of all',
      redBuildInPackage(build(0)),
      'run-passed',
    ],
    [
      'a failure with no counts, then a pass of the same command',
      { evidence: [fail({ tests: null }), pass()] },
      'run-passed run-flaky',
    ],
    [
      'a runner that printed nothing, and passed under its launcher',
      {
        ...withChecks(check('pytest')),
        evidence: [fail({ command: 'pytest', tests: null }), pass({ command: 'uv run pytest' })],
      },
      'run-passed',
    ],
  ],
  changes_requested: [
    [
      'a new failure, then only known ones under another spelling',
      {
        ...withChecks({ ...TEST, runs: ['jest'] }),
        ...withRules({ knownFailures: ['rounds'] }),
        evidence: [fail({ id: 'r4', command: 'npx jest', failingTests: ['floors'] }), fail()],
      },
      'run-failed',
    ],
    [
      'red tests, then a pass of a build check that calls their runner',
      besideTests({ ...BUILD, runs: ['jest'] }, fail({ command: 'npx jest' }), build(0)),
      'run-failed',
    ],
    [
      'a red build in a line whose tests then pass alone',
      { evidence: [exited('npm run build && npm test', 1), pass()] },
      'run-failed',
    ],
  ],
  inconclusive: [
    ['a red build of a package, and an edit', redBuildInPackage(), 'run-stale', /`npm run build` in a again/],
    [
      'a red build, and a green one that was only reported',
      besideTests(BUILD, build(1, stale), build(0, { source: 'reported', current: false })),
      'run-stale',
    ],
    [
      'a red build, and a green one outside the workspace',
      besideTests(BUILD, build(1, stale), build(0, { outside: true, current: false })),
      'run-stale',
    ],
    [
      'a red build, and a green one that was cancelled',
      besideTests(BUILD, build(1, stale), build(0, { status: 'cancelled', ...stale })),
      'run-stale',
    ],
    ['red tests on older code, told once', { evidence: [fail(stale)] }, 'run-stale'],
  ],
});
