// Which runs can speak for files that no check covers.
import {
  build,
  BUILD,
  check,
  exited,
  fail,
  pass,
  stale,
  testVerdicts,
  withChecks,
  within,
  withRules,
} from './facts.js';

const NPM_TEST = check('npm test', 'test', { extensions: ['js'] });
const PYTEST_SUMMARY = '===== 5 passed in 0.12s =====\n';
const JEST_SUMMARY = 'Tests:       5 passed, 5 total\n';
const run = (command, fields) => pass({ id: command, command, ...fields });
const changed = (changedFiles, evidence, ...checks) => ({ ...withChecks(...checks), changedFiles, evidence });
const python = (...evidence) => changed(['api/app.py'], evidence, NPM_TEST);
const WEB_TEST = { ...NPM_TEST, folder: 'web' };
const WEB_BUILD = { ...BUILD, folder: 'web' };

testVerdicts({
  'approved on tests': [
    [
      'Python’s own runner, beside a check in JavaScript',
      python(run('pytest'), run('npm test')),
      'run-passed',
      /`pytest`/,
    ],
    [
      'a package script that runs Python’s tests',
      python(run('npm test', { output: PYTEST_SUMMARY })),
      'run-passed',
    ],
    ['a runner for any language', changed(['app.py'], [run('bats test')]), 'run-passed'],
    [
      'a runner for any language, after one for another',
      changed(['app.py'], [run('jest && bats test')]),
      'run-passed',
    ],
    [
      'a runner for each of two languages',
      changed(['app.py', 'main.go'], [run('pytest'), run('go test ./...')]),
      'run-passed run-passed',
    ],
    ['web assets in a Python project', changed(['static/app.js'], [run('pytest')]), 'run-passed'],
    [
      'the later of two passes',
      changed(['app.py'], [run('pytest'), run('python -m unittest')]),
      'run-passed',
      /unittest/,
    ],
    [
      'known failures with no counts',
      { ...python(fail({ command: 'pytest', tests: null })), ...withRules({ knownFailures: ['rounds'] }) },
      'known-failures run-passed',
    ],
    [
      'a file beside a package that both builds and passes its tests',
      changed(['compose.yml'], [within('web', build(0)), within('web')], WEB_BUILD, WEB_TEST),
      'run-passed files-unchecked',
      /no check covers compose.yml/,
    ],
    [
      'a package’s own runner, below a check that does not include it',
      {
        project: { ...withChecks(check('npm test')).project, packages: ['', 'api'] },
        changedFiles: ['api/app.py'],
        evidence: [within('api', run('pytest'))],
      },
      'run-passed',
    ],
  ],
  inconclusive: [
    [
      'a file that only a lint knows, beside a build in another language',
      changed(
        ['app.js'],
        [exited('go build ./...', 0)],
        check('go build ./...', 'build', { extensions: ['go'] }),
        check('eslint .', 'lint', { extensions: ['js'] }),
      ),
      'no-check',
    ],
    [
      'Python, and the check of the JavaScript around it',
      python(run('npm test')),
      'no-check',
      /api\/app.py has no check/,
    ],
    ['Python, and a runner of JavaScript', python(run('npx vitest run')), 'no-check'],
    ['Python, and a script that runs Jest', python(run('./test.sh', { output: JEST_SUMMARY })), 'no-check'],
    ['Python, and a stale run of JavaScript', python(run('npm test', stale)), 'no-check'],
    [
      'Go, and a runner of Python',
      changed(['main.go'], [run('pytest')]),
      'no-check',
      /this project has no check/,
    ],
    [
      'a runner for one of two languages',
      changed(['app.py', 'main.go'], [run('pytest', stale), run('pytest')], NPM_TEST),
      'no-check',
      /: main.go has no check/,
    ],
    [
      'Python and another file, beside a package in JavaScript',
      changed(['compose.yml', 'app.py'], [within('web')], WEB_TEST),
      'no-check',
    ],
    [
      'a result that was replayed from a cache',
      changed(['app.js'], [run('jest', { output: 'cache hit, replaying logs 1a2b\n' })]),
      'no-check',
    ],
    [
      'a run that was only reported',
      python(run('pytest', { source: 'reported', current: false })),
      'no-check',
    ],
    ['a run outside the workspace', python(run('pytest', { outside: true, current: false })), 'no-check'],
  ],
});
