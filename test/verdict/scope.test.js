// The rules about what a review covered, and about which package a check speaks for.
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

const differs = (...differingFromChecked) => ({ differingFromChecked });
const noTestsWanted = withRules({ requireTests: false });
const opinion = (marker, dismissed) => ({
  opinions: [{ markers: [marker], findingsReadable: true, dismissed }],
});

const WEB_BUILD = { ...BUILD, folder: 'web' };
const WEB_LINT = check('npm run lint', 'lint', { folder: 'web' });
const added = (original) => ({ ...original, addedByChange: true });
const besidePackages = (...checks) => ({ ...withChecks(...checks), changedFiles: ['compose.yml'] });
const noCheckIn = (folder, ...evidence) => ({
  project: { checks: [], removed: [], packages: ['', folder] },
  changedFiles: [`${folder}/x.py`],
  evidence,
});
const pytest = (fields) => pass({ command: 'pytest', ...fields });
const WEB_TEST = { ...TEST, folder: 'web' };
const webTested = (...checks) => ({
  ...withChecks(...checks),
  changedFiles: ['web/x.ts'],
  evidence: [within('web')],
});

testVerdicts({
  'approved on tests': [
    ['a commit that differs from the tree in documentation', differs('README.md'), 'run-passed'],
    [
      'files that were approved earlier',
      { approvedEarlier: { files: ['a.ts'], reviewIds: ['j1'] } },
      'approved-earlier run-passed',
      /1 file needed no new review/,
    ],
    ['a review of some paths', { only: ['src'] }, 'scope-limited run-passed'],
    [
      'an objection whose findings were all dismissed',
      opinion('changes_requested', ['F1']),
      'objection-dismissed run-passed',
    ],
    ['an approval after a dismissal', opinion('approved', ['F1']), 'run-passed'],
    [
      'a run above a package with no check',
      noCheckIn('api/v1', pytest({ folders: ['api', 'jobs'] })),
      'run-passed',
    ],
    [
      'a run with no check, beside another package’s check',
      { ...withChecks(WEB_BUILD), changedFiles: ['x.py'], evidence: [pytest()] },
      'run-passed',
    ],
    [
      'a known failure by its whole name',
      { ...withRules({ knownFailures: ['rounds'] }), evidence: [fail({ failingTests: ['rounds'] })] },
      'known-failures run-passed',
    ],
    [
      'an added test check beside one of the base',
      withChecks(check('npm test'), added(check('make test')), BUILD),
      'run-passed',
    ],
    ['a package that the base has, below another', webTested(TEST, WEB_TEST), 'run-passed'],
    ['a new build in a package that the base has', webTested(TEST, WEB_TEST, added(WEB_BUILD)), 'run-passed'],
    ['a new package below a lint', webTested(check('npm run lint', 'lint'), added(WEB_TEST)), 'run-passed'],
    ['a new package below another new one', webTested(added(TEST), added(WEB_TEST)), 'run-passed'],
    [
      'an added test check beside one that the settings require',
      withChecks({ ...TEST, required: true, from: 'settings' }, added(check('make test')), BUILD),
      'run-passed',
    ],
  ],
  'approved on build': [
    [
      'a file beside a package that builds',
      { ...besidePackages(WEB_BUILD), evidence: [within('web', build(0))] },
      'run-passed no-test-ran files-unchecked',
      /web has a build/,
    ],
  ],
  'approved on documentation': [
    [
      'a commit of documentation, on a tree that differs',
      { ...differs('src/a.ts'), changedFiles: ['README.md'] },
      'documentation-only',
    ],
  ],
  'approved on settings': [
    [
      'a tree that differs, where no run is wanted',
      { ...differs('src/a.ts'), ...noTestsWanted, evidence: [] },
      'tests-not-required',
    ],
  ],
  inconclusive: [
    [
      'checks that ran on other code',
      differs('README.md', 'src/a.ts'),
      'content-not-checked',
      /in src\/a\.ts$/,
    ],
    [
      'a required command that ran on other code',
      { ...differs('src/a.ts'), ...withRules({ requireTests: false, requiredCommands: ['npm test'] }) },
      'content-not-checked',
    ],
    ['a staged version that nobody saw', { unreviewedVersions: ['src/a.ts'] }, 'version-unreviewed'],
    ['an approval that a later review withdrew', { withdrawn: ['src/a.ts'] }, 'approval-withdrawn'],
    [
      'a part with no answer',
      { unansweredParts: [{ id: 'j2', title: 'part 2' }] },
      'part-unanswered',
      /replay j2/,
    ],
    [
      'a lint, for a file beside its package',
      { ...besidePackages(WEB_LINT, WEB_BUILD), evidence: [within('web', exited('npm run lint', 0))] },
      'check-missing',
      /npm run build/,
    ],
    [
      'a run in a folder whose name only ends alike',
      noCheckIn('old-api/v1', within('api', pytest())),
      'no-check',
    ],
    ['a run in a folder below the package', noCheckIn('api', within('api/v1', pytest())), 'no-check'],
    [
      'a stale run of another folder, with no check',
      noCheckIn('api', within('jobs', pytest(stale))),
      'no-check',
    ],
    [
      'a known failure on older code',
      { ...withRules({ knownFailures: ['rounds'] }), evidence: [fail(stale)] },
      'run-stale',
    ],
    [
      'an added test and build, beside a build of the base',
      withChecks(added(check('npm test')), BUILD, added(check('make', 'build'))),
      'check-missing',
      /npm run build/,
    ],
    [
      'a new package in a folder that only a lint knew',
      webTested(TEST, WEB_LINT, added(WEB_TEST)),
      'check-missing',
      /^run `npm test`:/,
    ],
    [
      'a new package inside one that the base has',
      {
        ...withChecks(WEB_TEST, added({ ...TEST, folder: 'web/ui' })),
        changedFiles: ['web/ui/x.ts'],
        evidence: [within('web/ui')],
      },
      'check-missing',
      /^run `npm test` in web:/,
    ],
  ],
});
