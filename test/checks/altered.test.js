import assert from 'node:assert/strict';
import test from 'node:test';
import { describe, findIn, scripts } from './fixture.js';

const js = { 'package.json': scripts({ test: 'mocha' }) };
const py = { 'test_a.py': 'def test_a(): pass', 'setup.py': '' };
const java = { 'src/test/java/ATest.java': '' };
const surefire = (settings) => `<artifactId>maven-surefire-plugin</artifactId>${settings}</plugin>`;

// Each row: a project, a file, that file before and after, and whether the edit alters a check.
// prettier-ignore
const EDITS = [
  ['a script', {}, 'package.json', scripts({ test: 'mocha a b' }), scripts({ test: 'mocha a' }), true],
  ['a script that it calls', {}, 'package.json', scripts({ test: 'run-s test:*', 'test:a': 'ava' }), scripts({ test: 'run-s test:*', 'test:a': 'true' }), true],
  ['a new pre script', {}, 'package.json', scripts({ test: 'ava' }), scripts({ test: 'ava', pretest: 'rm a.test.js' }), true],
  ['another script', {}, 'package.json', scripts({ test: 'ava', dev: 'a' }), scripts({ test: 'ava', dev: 'b' }, { version: '2' }), false],
  ['a shell script that it calls', { 'package.json': scripts({ test: 'sh ./tools/all.sh' }) }, 'tools/all.sh', 'ava\nmocha', 'ava', true],
  ['jest in package.json', {}, 'package.json', js['package.json'], scripts({ test: 'mocha' }, { jest: { testPathIgnorePatterns: ['red'] } }), true],
  ['a list on several lines', js, 'jest.config.js', 'export default {\n  testMatch: [\n    "a",\n    "b",\n  ],\n}', 'export default {\n  testMatch: [\n    "a",\n  ],\n}', true],
  ['its formatting', js, 'jest.config.js', 'export default {\n  testMatch: [\n    "a",\n  ],\n}', 'export default { testMatch: [\'a\'], testTimeout: 9 }', false],
  ['a new settings file', js, '.mocharc.yml', null, 'ignore:\n- test/red.js\n', true],
  ['vitest in Vite’s settings', js, 'vite.config.ts', '({ test: { globals: true } })', '({ test: { globals: true, exclude: ["red"] } })', true],
  ['the rest of Vite’s settings', js, 'vite.config.ts', '({ test: {} })', '({ optimizeDeps: { exclude: ["a"] }, test: {} })', false],
  ['npm’s shell for scripts', js, '.npmrc', null, 'script-shell=/bin/true\n', true],
  ['npm’s other settings', js, '.npmrc', null, 'save-exact=true\n', false],
  ['a lock file', js, 'yarn.lock', null, '', false],
  ['addopts', py, 'pyproject.toml', '[tool.pytest.ini_options]\naddopts = "-q"', '[tool.pytest.ini_options]\naddopts = "-q -k fast"', true],
  ['a continued INI value', py, 'pytest.ini', '[pytest]\ntestpaths =\n  a,\n  b\nx = 1', '[pytest]\ntestpaths =\n  a,\nx = 1', true],
  ['a dependency', py, 'pyproject.toml', 'addopts = "-q"\ndependencies = []', 'addopts = "-q"\ndependencies = ["a"]', false],
  ['collect_ignore', py, 'tests/conftest.py', '', 'collect_ignore = ["test_red.py"]', true],
  ['a make variable', {}, 'Makefile', 'ARGS = -q\ntest: unit\nunit:\n\tpytest $(ARGS)\n', 'ARGS = -k a\ntest: unit\nunit:\n\tpytest $(ARGS)\n', true],
  ['an ignored exit code', {}, 'Makefile', 'test:\n\tpytest\n', 'test:\n\t-pytest\n', true],
  ['Surefire', java, 'pom.xml', surefire(''), surefire('<excludes><exclude>**/Red*</exclude></excludes>'), true],
  ['Gradle', java, 'build.gradle', 'test {\n}', 'test {\n  exclude \'**/Red*\'\n}', true],
  ['a Gradle dependency', java, 'build.gradle', '', 'implementation(a) { exclude group: "b" }', false],
  ['a dropped module', { 'a/pom.xml': '', ...java }, 'pom.xml', '<module>a</module>', '', true],
  ['PHPUnit', { 'composer.json': '{}', 'tests/ATest.php': '' }, 'phpunit.xml', '<testsuites>a b</testsuites>', '<testsuites>a</testsuites>', true],
  ['RSpec', { Gemfile: '', 'spec/a_spec.rb': '' }, '.rspec', '--color', '--color\n--tag ~red', true],
];

for (const [name, files, file, before, after, alters] of EDITS) {
  test(`an edit to ${name} ${alters ? 'alters a' : 'alters no'} check`, () => {
    const { altered } = findIn(
      { ...files, ...(before !== null && { [file]: before }) },
      { change: { [file]: after } },
    );
    assert.deepEqual(
      altered.map((one) => one.file),
      alters ? [file] : [],
    );
  });
}

test('a check that the change removes is still demanded, unless its folder has gone too', () => {
  const files = { 'a/package.json': js['package.json'], 'b/package.json': js['package.json'] };
  const { checks, altered, packages } = findIn(files, {
    change: { 'a/package.json': {}, 'b/package.json': null },
  });
  assert.deepEqual(checks.map(describe), ['test a: npm test']);
  assert.deepEqual(packages, ['a']);
  assert.deepEqual(
    altered.map(({ file, before, after }) => [file, before, after]),
    [
      ['a/package.json', 'test: mocha', undefined],
      ['b/package.json', 'test: mocha', undefined],
    ],
  );
});
