import assert from 'node:assert/strict';

export const manifest = (rest = {}) =>
  JSON.stringify({ type: 'module', scripts: { test: 'node --test' }, ...rest });

/** A node:test file. `tests` maps each name to its body. */
export const testFile = (imports, tests) =>
  [
    "import assert from 'node:assert/strict';",
    "import test from 'node:test';",
    imports,
    ...Object.entries(tests).map(([name, body]) => `test('${name}', () => {\n  ${body}\n});`),
    '',
  ].join('\n');

export const hours = (body) => `export const toHours = (minutes) => ${body};\n`;
export const ROUNDING = hours('Math.round(minutes / 60)');
export const WHOLE = { whole: 'assert.equal(toHours(120), 2);' };
export const ROUNDS = { rounds: 'assert.equal(toHours(110), 2);' };
export const hoursTest = (tests) => testFile("import { toHours } from '../src/hours.js';", tests);

export const clock = {
  'package.json': manifest(),
  'src/hours.js': hours('minutes / 60'),
  'test/hours.test.js': hoursTest(WHOLE),
};

/** Compares all of a proof but its notes, which must match `note` if that is given. */
export function assertProof({ notes, ...proof }, { note, ...expected }) {
  const nothing = { failedBefore: [], oldTestsBroken: [], untested: [] };
  assert.deepEqual(proof, { ...nothing, ...expected }, `${JSON.stringify(proof)}\n${notes.join('\n')}`);
  if (note) assert.match(notes.join('\n'), note);
}
