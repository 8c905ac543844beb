// Facts that lead to an approval, and builders for the runs, checks and findings that tests change them with.
import assert from 'node:assert/strict';
import test from 'node:test';
import { decide } from '../../src/verdict/decide.ts';

export const pass = (fields = {}) => ({
  id: 'r1',
  command: 'npm test',
  identity: fields.command ?? 'npm test',
  cwd: '/project',
  folder: fields.folders?.[0] ?? '',
  folders: [''],
  status: 'finished',
  exitCode: 0,
  output: '',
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

export const fail = (fields) =>
  pass({
    id: 'r2',
    exitCode: 1,
    outcome: 'failed',
    tests: { passed: 4, failed: 1, skipped: 0 },
    failingTests: ['tide.test.ts > rounds'],
    ...fields,
  });

/** A run of a command that is no test. */
export const exited = (command, exitCode, fields) =>
  pass({ id: 'r3', command, outcome: null, tests: null, started: false, exitCode, ...fields });

export const build = (exitCode, fields) => exited('npm run build', exitCode, fields);

export const within = (folder, run = pass()) => ({
  ...run,
  id: `${run.id}-${folder}`,
  identity: `cd ${folder} && ${run.command}`,
  cwd: `/project/${folder}`,
  folder,
  folders: [folder],
});

export const stale = { current: false, staleBecause: 'src/a.ts changed' };

export const check = (command, kind = 'test', fields) => ({
  command,
  folder: '',
  kind,
  from: 'package.json',
  ...fields,
});

export const TEST = check('npm test');
export const BUILD = check('npm run build', 'build');

export const withChecks = (...checks) => ({
  project: { checks, removed: [], packages: [...new Set(['', ...checks.map(({ folder }) => folder)])] },
});

export const withRules = (fields) => ({
  rules: { requiredCommands: [], knownFailures: [], requireTests: true, ...fields },
});

export const reply = (markers, findingsReadable = true) => ({ opinions: [{ markers, findingsReadable }] });

export const finding = (fields) => ({
  id: 'F1',
  severity: 'major',
  verified: true,
  file: 'src/a.ts',
  line: 3,
  ...fields,
});

export const inOrder = {
  ...reply(['approved']),
  ...withChecks(check('npm test')),
  ...withRules(),
  openFindings: [],
  evidence: [pass()],
  ownAttempts: [],
  changedFiles: ['src/a.ts'],
  gaps: [],
  unavailable: [],
  namedOnly: [],
  changedSinceReview: [],
};

/** Makes a test of each row `[name, facts, codes, text]`, which are listed by verdict, or by an approval's basis. */
export function testVerdicts(table) {
  for (const [expected, rows] of Object.entries(table)) {
    for (const [name, facts, codes, text] of rows) {
      void test(`${expected}: ${name}`, () => {
        const { verdict, basis, reasons } = decide({ ...inOrder, ...facts });
        const texts = reasons.map((reason) => reason.text).join('\n');
        assert.equal(verdict === 'approved' ? `approved on ${basis}` : (basis ?? verdict), expected, texts);
        const shown = reasons.map(({ code }) => code).filter((code) => code !== 'reviewer-approved');
        assert.equal(shown.join(' '), codes, texts);
        if (text) assert.match(texts, text);
      });
    }
  }
}
