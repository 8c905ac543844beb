import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { snapshotTree, Tree } from '../../src/workspace/tree/tree.ts';
import { ledgerFixture, TESTS, testsThat } from './fixture.js';

const newProject = await ledgerFixture({ after });
const changedSince = async (root, snapshot) => (await Tree.read(root)).changesSince(snapshot);
const COMMIT = 'git add -A && git commit -qm x';

// What the user did before the run, what they did after it, and what that makes of the run.
const CHANGES = [
  ['echo x > src/a.js; echo x > new.js; rm src/b.js', 'true', 'current'],
  ['echo x > src/a.js', COMMIT, 'current'],
  ['true', 'mkdir coverage; echo x > coverage/a.js; echo x > src/a.tmp', 'current'],
  ['true', 'echo x > src/a.js', 'src/a.js changed'],
  ['true', 'echo x > notes.txt', 'notes.txt changed'],
  ['true', 'rm src/a.js', /^src\/a\.js (was deleted|changed)/],
  ['true', 'chmod +x src/a.js', 'src/a.js changed'],
  ['true', 'echo x > src/a.js; touch -d 2001-01-01 src/a.js', 'src/a.js changed'],
  ['echo x > old.tmp', 'mv old.tmp src/a.js', 'src/a.js changed'],
  ['echo x > src/a.js', 'echo one > src/a.js', 'src/a.js changed'],
  ['echo x > src/a.js', 'git stash', 'src/a.js changed'],
  [`echo x > src/a.js; ${COMMIT}`, 'git checkout HEAD~', 'src/a.js changed'],
  ['echo x > src/new.js', 'rm src/new.js', /removed from src\/|src\/new\.js/],
  ['true', `rm -r src; ${COMMIT}`, /removed from the top folder|src\/a\.js/],
  ['git update-index --assume-unchanged src/a.js', 'echo x > src/a.js', 'src/a.js changed'],
  ['git init -q inner; echo 1 > inner/a.js', 'echo x > inner/a.js', 'inner/a.js changed'],
  ['rm -rf .git', 'echo x > a.tmp', 'current'],
  ['rm -rf .git', 'echo x > src/a.js', 'src/a.js changed'],
];

const check = (found, expected) =>
  expected instanceof RegExp ? assert.match(found, expected) : assert.equal(found, expected);

describe('freshness', { concurrency: 8 }, () => {
  for (const [before, afterwards, expected] of CHANGES) {
    test(`${before}, the tests, then ${afterwards}`, async () => {
      // One run is first captured after the change, and the other before it.
      const play = async (capturedFirst) => {
        const project = newProject();
        await project.shell(before);
        await project.agent.runCommand(TESTS);
        if (capturedFirst) assert.equal(await project.freshness(), 'current');
        await project.shell(afterwards);
        check(await project.freshness(), expected);
        await project.agent.runCommand(testsThat('touch run.tmp src/run.tmp; rm -f run.tmp src/run.tmp'));
        assert.equal(await project.freshness(), 'current');
      };
      await Promise.all([false, true].map(play));
    });
  }

  test('once it is known to match, a run follows the content', async () => {
    const project = newProject();
    await project.shell('echo x > src/a.js; echo y > new.js; rm src/b.js');
    await project.agent.runCommand(TESTS);
    const [{ tree }] = await project.evidence();
    for (const line of [
      'echo x > src/a.js',
      'git add -A',
      'git stash; git stash pop',
      COMMIT,
      'git reset --soft HEAD~',
    ]) {
      await project.shell(line);
      assert.equal(await project.freshness(), 'current', line);
    }
    await project.shell(COMMIT);
    await project.agent.runCommand(TESTS);
    await project.shell('true');
    assert.equal((await project.evidence()).at(-1).tree, tree);
    await project.shell('echo z > src/a.js');
    assert.equal(await project.freshness(), 'src/a.js changed');
    await project.agent.runCommand(TESTS);
    assert.notEqual((await project.evidence()).at(-1).tree, tree);
  });

  test('within one second, the order of the steps decides', async () => {
    const project = newProject();
    await project.agent.runCommand('echo x > src/b.js');
    project.agent.writeFile('src/a.js', 'before');
    await project.agent.runCommand(TESTS, { atOnce: true });
    assert.equal(await project.freshness(), 'current');
    await project.agent.runCommand(TESTS);
    project.agent.writeFile('data.json', '{}');
    assert.equal(await project.freshness(), 'data.json changed');
    await project.agent.runCommand(TESTS);
    await project.agent.runCommand('echo x > more.json', { atOnce: true });
    assert.equal(await project.freshness(), 'more.json changed');
  });

  test('the agent’s earlier edit is no cover for the user’s later one', async () => {
    const project = newProject();
    await project.agent.runCommand('true');
    project.agent.writeFile('src/a.js', 'before');
    await project.agent.runCommand(TESTS, { atOnce: true });
    await project.shell('echo after >> src/a.js');
    project.agent.record('MODEL', 'PLANNER_RESPONSE', { content: 'Done.' });
    assert.equal(await project.freshness(), 'src/a.js changed');
  });

  test('the agent may clear away ignored files and reports, but not code', async () => {
    const project = newProject();
    await project.shell('echo x > scratch.js');
    await project.agent.runCommand(testsThat('mkdir coverage'));
    await project.agent.runCommand('rm -r coverage');
    assert.equal(await project.freshness(), 'current');
    await project.shell('echo x > other.js');
    await project.agent.runCommand(TESTS);
    await project.agent.runCommand('rm other.js', { atOnce: true });
    assert.equal(await project.freshness(), 'other.js was deleted');
  });

  test('what the tests write is named, and spoils no run', async () => {
    const project = newProject();
    await project.agent.runCommand(TESTS);
    await project.agent.runCommand(testsThat('date +%N > junit.xml'));
    await project.evidence();
    await project.agent.runCommand(testsThat('date +%N > junit.xml'));
    const expected = [
      [true, []],
      [true, ['junit.xml']],
      [true, ['junit.xml']],
    ];
    assert.deepEqual(
      (await project.evidence()).map(({ current, wrote }) => [current, wrote]),
      expected,
    );
    await project.shell('rm junit.xml');
    assert.equal(await project.freshness(), 'current');
  });

  test('a snapshot that the tests wrote counts once something else edits it', async () => {
    const project = newProject();
    for (const line of [testsThat('echo 1 > a.snap'), `${testsThat('echo 2 > a.snap')} --update`]) {
      await project.agent.runCommand(line);
      assert.equal(await project.freshness(), 'current');
    }
    await project.shell('echo 3 > a.snap');
    assert.equal(await project.freshness(), 'a.snap changed');
  });

  test('git is not run inside an untracked repository', async () => {
    const project = newProject();
    await project.shell(
      `git init -q inner; cd inner; echo "* filter=f" > .gitattributes; echo 1 > a; ${COMMIT}`,
    );
    await project.shell('cd inner; git config filter.f.clean "touch ../ran; cat"; echo 2 > a');
    assert.ok('inner/a' in (await snapshotTree(project.root)).files);
    assert.ok(!existsSync(join(project.root, 'ran')));
  });

  test('code that changes during a run counts against it, until a second run shows it to be generated', async () => {
    for (const file of ['src/a.js', 'src/generated.js']) {
      const project = newProject();
      await project.agent.runCommand(testsThat(`echo x > ${file}`));
      assert.equal(await project.freshness(), `${file} changed`);
      await project.agent.runCommand(testsThat(`echo x > ${file}`));
      assert.equal(await project.freshness(), 'current');
    }
  });

  test('a compiler’s cache spoils no run, even if it is committed', async () => {
    const project = newProject();
    await project.shell('echo 1 > app.tsbuildinfo && git add . && git commit -qm Cache');
    await project.agent.runCommand(testsThat('echo 2 > app.tsbuildinfo'));
    assert.equal(await project.freshness(), 'current');
  });

  test('tests on a stashed tree are never current', async () => {
    const project = newProject();
    await project.shell('echo x > src/a.js');
    for (let round = 0; round < 2; round++) {
      await project.agent.runCommand(`git stash -q && ${TESTS} && git stash pop -q`);
      assert.equal(await project.freshness(), 'src/a.js changed');
    }
  });

  test('a root inside a repository minds its own files', async () => {
    const project = newProject({ folder: 'packages/é a' });
    await project.agent.runCommand(TESTS);
    assert.equal(await project.freshness(), 'current');
    await project.shell(`echo x > ../other.js; ${COMMIT}`);
    assert.equal(await project.freshness(), 'current');
    await project.shell(`echo x > "src/ü b.js"; ${COMMIT}`);
    assert.equal(await project.freshness(), 'src/ü b.js changed');
  });

  test('a snapshot holds only what differs, and leaves the index alone', async () => {
    const project = newProject();
    await project.shell('touch src/b.js; echo x > src/a.js');
    const index = readFileSync(join(project.root, '.git/index'));
    const snapshot = JSON.parse(JSON.stringify(await snapshotTree(project.root)));
    assert.deepEqual(Object.keys(snapshot.files), ['src/a.js']);
    assert.deepEqual(readFileSync(join(project.root, '.git/index')), index);
    await project.shell('git mv src/b.js src/c.js');
    assert.deepEqual(await changedSince(project.root, snapshot), ['src/b.js', 'src/c.js']);
  });

  test('a first commit, and one that converts line ends, change nothing', async () => {
    const project = newProject();
    await project.shell(
      'rm -rf .git; git init -q; git config core.autocrlf true; printf "a\\r\\n" > src/a.js',
    );
    const snapshot = await snapshotTree(project.root);
    await project.shell(COMMIT);
    assert.deepEqual(await changedSince(project.root, snapshot), []);
  });
});
