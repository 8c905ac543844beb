// Runs native/plugin.test.js with Node's Windows build under wine, and reports each of its tests.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startGitRelay } from './git-relay.js';

const tools = realpathSync(join(process.env.TEST_TOOLS, 'windows'));
const toWindowsPath = (path) => `Z:${path.replaceAll('/', '\\')}`;

test('on Windows', { timeout: 480_000 }, async (t) => {
  const env = {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    WINEPREFIX: join(tools, 'prefix'),
    WINEDEBUG: '-all',
    WINEPATH: ['node', 'git'].map((name) => toWindowsPath(join(tools, name))).join(';'),
    RELAY_PORT: await startGitRelay(t, join(tools, 'prefix/drive_c')),
  };
  t.after(() => spawnSync('wineserver', ['--kill'], { env }));

  // Under wine, Node cannot use a pipe that was made on the Linux side.
  const log = join(tools, 'scenarios.tap');
  const output = openSync(log, 'w');
  const args = [join(tools, 'node/node.exe'), '--test-reporter=tap', 'native/plugin.test.js'];
  const wine = spawn('wine', args, { cwd: import.meta.dirname, env, stdio: ['ignore', output, output] });
  const [code] = await once(wine, 'exit');

  const report = readFileSync(log, 'utf8');
  const results = [...report.matchAll(/^(not )?ok \d+ - (.*)\n((?: .*\n)*)/gm)];
  for (const [, failed, name, details] of results) await t.test(name, () => assert.ok(!failed, details));
  assert.ok(results.length > 0, report);
  assert.equal(code, 0, `See ${log}`);
});
