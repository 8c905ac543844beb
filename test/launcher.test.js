import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { newUser } from './support/user.js';

test('the cache of compiled code never changes what runs', async (t) => {
  const user = await newUser(t);
  const [bundle, cache] = ['cjs', 'cache'].map((ending) => join(user.plugin, `lib/dualbrain.${ending}`));
  const readHelp = async () => (await user.cli(['--help'])).stdout;
  const help = await readHelp();
  const original = readFileSync(cache);
  assert.match(help, /A second brain/);

  await t.test('one that is missing or cut short is written again', async () => {
    for (const damage of [() => rmSync(cache), () => truncateSync(cache, 100_000)]) {
      damage();
      if (existsSync(cache)) utimesSync(cache, 0, 0);
      assert.equal(await readHelp(), help);
      assert.deepEqual(readFileSync(cache).subarray(-64), original.subarray(-64));
    }
  });

  await t.test('the first review adds the code that it ran, and later ones leave it alone', async () => {
    const repository = user.repository({ 'a.js': '' });
    repository.write({ 'a.js': 'export {};\n' });
    const review = async () => (await repository.cli(['--review', '--dry-run'])).stdout;
    const [before, packet] = [statSync(cache), await review()];
    const after = statSync(cache);
    assert.ok(after.size > before.size);
    assert.match(packet, /export \{\};/);
    assert.equal(await review(), packet);
    assert.equal(statSync(cache).mtimeMs, after.mtimeMs);
  });

  await t.test('one of another build is not run, even if that has the same length', async () => {
    const source = readFileSync(bundle, 'latin1').replaceAll('A second brain', 'A better brain');
    writeFileSync(bundle, source.slice(0, -64) + '0'.repeat(64));
    assert.match(await readHelp(), /A better brain/);
  });
});
