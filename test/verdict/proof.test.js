// What a proof adds to a verdict, and what `requireProof` demands.
import { fail, testVerdicts, withRules } from './facts.js';

const proven = (needsChange, fields) => ({
  proof: { needsChange, untested: [], notes: [], failingAlike: [], ...fields },
});
const required = withRules({ requireProof: true });
const failedAtBase = (...failingAlike) => ({ ...proven('no', { failingAlike }), evidence: [fail()] });
const rounds = { name: 'tide.test.ts > rounds', folder: '' };
const other = { name: 'tide.test.ts > floors', folder: '' };

testVerdicts({
  'approved on proof': [
    ['a test that needs the change', { ...proven('yes'), ...required }, 'run-passed change-proven'],
    [
      'a file whose change no test needs',
      proven('yes', { untested: ['src/b.ts'] }),
      'run-passed change-proven change-untested',
      /src\/b\.ts/,
    ],
  ],
  'approved on tests': [
    ['no test needs the change', proven('no'), 'run-passed change-untested'],
    [
      'a proof that cannot tell',
      proven('unknown', { notes: ['It timed out.'] }),
      'run-passed proof-unknown',
      /timed out/,
    ],
    [
      'a failure that the base has too',
      failedAtBase(other, rounds),
      'known-failures run-passed change-untested failed-before',
    ],
  ],
  'approved on documentation': [
    [
      'documentation, where proof is required',
      { ...required, changedFiles: ['README.md'] },
      'documentation-only',
    ],
  ],
  changes_requested: [
    ['no test needs the change, where proof is required', { ...proven('no'), ...required }, 'proof-failed'],
    ['another test failed at the base', failedAtBase(other), 'run-failed'],
    [
      'a test of that name failed in another package',
      failedAtBase({ ...rounds, folder: 'web' }),
      'run-failed',
    ],
  ],
  inconclusive: [
    ['no proof, where one is required', required, 'proof-missing'],
    [
      'a proof that cannot tell, where one is required',
      { ...proven('unknown'), ...required },
      'proof-missing',
    ],
    [
      'a broken old test that nobody ruled on',
      { ...proven('yes'), unruledTests: ['rounds'] },
      'finding-unruled',
    ],
  ],
});
