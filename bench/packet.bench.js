import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { newUser, writeFiles } from '../test/support/user.js';
import { paired, times } from './measure.js';

const FILES = 50_000;
const CHANGED = 200;
const ROUNDS = 7;

const pathOf = (index) => `packages/p${index % 50}/src/m${Math.floor(index / 50) % 40}/unit${index}.ts`;

// Each name is unique, which is the slow case: the whole repository is searched for the callers of a rare name.
const sourceOf = (index, edited = 0) =>
  Array.from({ length: 30 }, (_, step) => {
    const factor = step < edited ? 'rate * 2' : 'rate';
    return `export function unit${index}Step${step}(rate: number): number {\n  return ${index} + ${factor};\n}\n`;
  }).join('\n');

/** Edits one function in each of `count` files, spread over the repository. */
function edit(repository, count) {
  const indexes = Array.from({ length: count }, (_, nth) => nth * 23);
  repository.write(Object.fromEntries(indexes.map((index) => [pathOf(index), sourceOf(index, 1)])));
}

export default async function packet(bench) {
  const user = await newUser(bench);
  // Ten times the change is past the default budget.
  user.configure({ changeBytes: 8 * 1024 * 1024 });
  const repository = user.repository({});
  for (let index = 0; index < FILES; index++) repository.write({ [pathOf(index)]: sourceOf(index) });
  repository.git('config', 'gc.auto', '0');
  repository.commit();
  repository.git('gc', '-q');
  edit(repository, CHANGED);

  const plainGit = () => {
    for (const command of ['status', 'diff']) {
      execFileSync('git', [command], { cwd: repository.path, env: user.env, maxBuffer: Infinity });
    }
  };
  const peakFile = join(user.scratch, 'peak.cjs');
  writeFiles(user.scratch, {
    'peak.cjs': "process.on('exit', () => console.error(`peak ${process.resourceUsage().maxRSS}`));",
  });
  let peakMib = 0;
  const dryRun = async () => {
    const env = { NODE_OPTIONS: `--require "${peakFile}"` };
    const { code, stderr } = await repository.cli(['--review', '--dry-run'], { env });
    if (code !== 0) throw new Error(stderr);
    peakMib = Number(/peak (\d+)/.exec(stderr)[1]) / 1024;
  };

  const ownHome = process.env.DUALBRAIN_HOME;
  process.env.DUALBRAIN_HOME = user.state;
  bench.after(() => {
    if (ownHome === undefined) delete process.env.DUALBRAIN_HOME;
    else process.env.DUALBRAIN_HOME = ownHome;
  });
  const [{ authorise }, { prepareConsult }] = await Promise.all(
    ['caller', 'prepare'].map((name) => import(`../src/consult/${name}.ts`)),
  );
  const { reviewMode } = await import('../src/review/mode.ts');
  const caller = await authorise({ cwd: repository.path });
  const inProcess = () => prepareConsult(caller, reviewMode, { prompt: '', files: [], gitDiff: true });

  const about = `${CHANGED} changed files of ${FILES}, against git status + git diff`;
  const small = await paired(inProcess, plainGit, ROUNDS);
  bench.report(`review packet with context, ${about}`, times(small), 'at most 6 ×');
  bench.report(
    `--review --dry-run with Node’s start, ${about}`,
    times(await paired(dryRun, plainGit, ROUNDS)),
  );
  const smallPeak = peakMib;

  edit(repository, CHANGED * 10);
  const large = await paired(inProcess, plainGit, ROUNDS);
  await dryRun();
  const growth = (before, after, unit) =>
    `${(after / before).toFixed(2)} × (${after.toFixed(0)} ${unit} against ${before.toFixed(0)} ${unit})`;
  bench.report('ten times the diff, time', growth(small.ms, large.ms, 'ms'), 'at most 10 ×');
  bench.report('ten times the diff, peak memory', growth(smallPeak, peakMib, 'MiB'), 'at most 10 ×');
}
