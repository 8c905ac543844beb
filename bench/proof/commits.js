// Public commits that change both code and tests. `sources` are git pathspecs for the code, and `tests` for the tests.
const split = (ids) => ids.split(' ');
const MOCHA = { command: 'npm test', tests: ['test/*.js'] };

export const repositories = {
  'jshttp/cookie': {
    ...MOCHA,
    sources: ['index.js'],
    commits: split('6a8b8f5 58015c0 9e7ca51 47917c9 e100428 84a1567 042073f 16ded68 e248786'),
  },
  'jshttp/negotiator': {
    ...MOCHA,
    sources: ['index.js', 'lib'],
    commits: split('f0146d0 fc79a96 8f58d74 0484c74 4572ef9 0f2f978 95fc5f1 6b271bd 8a18f9f'),
  },
  'dustin/go-humanize': {
    command: 'go test ./...',
    sources: ['*.go', ':!*_test.go'],
    tests: ['*_test.go'],
    commits: split('402bd47 5ce95c5 7ed3649 9ec74ab 463a095 bd075d4'),
  },
  'hukkin/tomli': {
    command: '.venv/bin/python -m unittest',
    sources: ['src'],
    tests: ['tests/test_*.py'],
    commits: split('4188188 d1d6a85 4e245a4 794c8e5 8b962e1 f574f36'),
  },
};
