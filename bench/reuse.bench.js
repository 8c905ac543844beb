// One feature's life, with a review asked for after every step: once as usual, and once forcing a whole review.
import { newUser } from '../test/support/user.js';
import { bareStart, paired, times } from './measure.js';

const FILES = 8;
const BUG = '  const mean = total / (items.length - 1);';

const sourceOf = (file, functions, indent = '  ') =>
  Array.from(
    { length: functions },
    (_, at) =>
      `export function step${file}_${at}(items, rate) {\n${indent}const total = items.reduce((sum, item) => sum + item.price * ${at + 1}, 0);\n${indent}return Math.round(total * rate) + ${file};\n}\n`,
  ).join('\n');
const allFiles = (functions) =>
  Object.fromEntries(
    Array.from({ length: FILES }, (_, file) => [`src/part${file}.js`, sourceOf(file, functions)]),
  );

const finding = { severity: 'major', file: 'src/mean.js', quote: BUG, problem: 'It is off by one.' };
const OBJECTION = `<FINDINGS>${JSON.stringify([finding])}</FINDINGS>\n[CHANGES REQUESTED]`;
const APPROVAL = '<FINDINGS>[{"id":"F1","status":"fixed"}]</FINDINGS>\n[APPROVED]';

function listSteps({ path, git, write, commit }) {
  const mean = (line) => ({
    'src/mean.js': `export function mean(items, total) {\n${line}\n  return mean;\n}\n`,
  });
  return {
    review() {
      git('init', '-q', '--bare', `${path}.git`);
      git('remote', 'add', 'origin', `${path}.git`);
      git('switch', '-qc', 'feature');
      write({ ...allFiles(20), ...mean(BUG) });
    },
    fix: () => write(mean(BUG.replace(' - 1', ''))),
    formatter: () => write(mean('  const mean = total / items.length;')),
    changelog: () => write({ 'CHANGELOG.md': '- Add totals.\n' }),
    commit: () => commit(),
    rebase() {
      git('switch', '-q', 'main');
      commit({ 'src/other.js': 'export const other = 1;\n' });
      git('rebase', '-q', 'main', 'feature');
    },
    push: () => git('push', '-q', 'origin', 'main', 'feature'),
  };
}

export default async function reuse(bench) {
  const user = await newUser(bench);
  const repository = user.repository(allFiles(5));
  user.configure({
    backends: ['manual'],
    notify: false,
    workspaces: { [repository.path]: { requireTests: false } },
  });
  const review = async (...flags) => (await repository.cli(['--review', '--json', ...flags])).json;
  const add = (sum, { sizes }) => ({
    messages: sum.messages + sizes.length,
    bytes: sizes.reduce((a, b) => a + b, sum.bytes),
  });

  let [sent, whole] = [
    { messages: 0, bytes: 0 },
    { messages: 0, bytes: 0 },
  ];
  for (const [name, step] of Object.entries(listSteps(repository))) {
    step();
    sent = add(sent, await review('--dry-run'));
    whole = add(whole, await review('--dry-run', '--new'));
    const { jobId, reused } = await review('--timeout', '0');
    if (!reused) await repository.cli(['answer', jobId], { input: name === 'review' ? OBJECTION : APPROVAL });
  }
  const describe = ({ messages, bytes }) => `${messages} messages, ${bytes} bytes`;
  bench.report(
    'a feature’s life, against a whole review at each step',
    `${(sent.bytes / whole.bytes).toFixed(2)} × (${describe(sent)} against ${describe(whole)})`,
    'at most 0.33 ×',
  );

  async function answerFromApproval() {
    const { reused, verdict } = await review();
    if (!reused || verdict !== 'approved') throw new Error(`The approval was not reused: ${verdict}`);
  }
  bench.report(
    'a reused approval, against a bare start',
    times(await paired(answerFromApproval, bareStart)),
    'at most 6 ×',
  );
}
