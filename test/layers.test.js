import assert from 'node:assert/strict';
import test from 'node:test';
import { newUser, projectRoot, run, writeFiles } from './support/user.js';

test('the layer check refuses an upward import, a new folder, an impure rule and a host’s own files', async (t) => {
  const { scratch } = await newUser(t, { install: false });
  writeFiles(scratch, {
    'src/jobs/fine.ts': "import { a } from '../core/a.ts';\n",
    'src/core/upward.ts': "const jobs = await import('../jobs/fine.ts');\n",
    'src/extra/new.ts': '',
    'src/verdict/impure.ts': "import { readFileSync } from 'node:fs';\n",
    'src/review/host.ts': "import type {\n  Step,\n} from '../hosts/antigravity/steps.ts';\n",
  });
  const args = ['--import', 'tsx', 'scripts/check-layers.ts', scratch];
  const { code, stderr } = await run(process.execPath, args, { cwd: projectRoot });
  assert.equal(code, 1);
  assert.deepEqual(stderr.match(/^\S+/gm).sort(), [
    'src/core/upward.ts',
    'src/extra/new.ts',
    'src/review/host.ts',
    'src/verdict/impure.ts',
  ]);
});
