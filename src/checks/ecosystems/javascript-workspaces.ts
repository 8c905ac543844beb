// Which members of a JavaScript workspace a script of its root runs.
import { dig, toStrings, type Folder } from '../discovery/folder.ts';
import { listFoldersBelow, matchFolders } from './ecosystem.ts';
import { dropComments, pickKeys } from './selection.ts';

const RUNS_EVERY_MEMBER =
  /\bnpm\b.* (--workspaces|--?ws)\b|\bpnpm\b.* (-r|--recursive)\b|\byarn workspaces\b|\b(turbo|lerna run|nx run-many)\b/;
const FILTER_FOR_ALL = /(--filter|-F)[= ]['"]?\*+['"]?(?= |$)/;
const CHOOSES_MEMBERS = / (?:-w|--workspace|workspace|--filter|-F|--scope)[= ]['"]?([^\s'"]+)/g;
const LEAVES_SOME_OUT =
  / --(affected|since|exclude|ignore|include|from|projects?)\b|\bnx\b.* -p |(--filter|-F)[= ]['"]?!/;
/** A runner that is given no path, and so finds the tests in every folder below. */
const SEARCHES_BELOW =
  /^(?:npx )?(node --test|jest|vitest|bun test)(?: run)?(?: --(?:ci|coverage|run|verbose|runInBand|passWithNoTests|silent|(?:test-)?reporters?=\S+))*$/;

/** `lines` are those of the root's script and of all that it calls. `scripts` are the usual names for its kind. */
export function listIncludedMembers(
  root: Folder,
  rootData: unknown,
  lines: string[],
  scripts: string[],
): Folder[] {
  const members = listMembers(root, rootData);
  if (members.length === 0) return [];
  const commands = lines.flatMap((line) => line.split(/&&|\|\||;/)).map((command) => command.trim());
  const runners = commands.flatMap((command) => findSearchingRunner(root, command) ?? []);
  return members.filter((member) => {
    const data = member.parse('package.json');
    const script = scripts.find((name) => dig(data, 'scripts', name));
    if (script === undefined) return runners.length > 0;
    const line = toStrings(dig(data, 'scripts', script)).join();
    const names = [dig(data, 'name'), member.path.slice(root.locate('').length)];
    return (
      runners.some((runner) => line.includes(runner)) ||
      commands.some((command) => runsScriptOf(command, script, names))
    );
  });
}

function listMembers(root: Folder, data: unknown): Folder[] {
  const declared = dig(data, 'workspaces');
  if (!declared && !root.pick('pnpm-workspace.yaml', 'lerna.json', 'nx.json')) return [];
  const forPnpm = pickKeys('packages')(dropComments(root.read('pnpm-workspace.yaml'))).join(' ');
  const globs = [
    ...toStrings(dig(declared, 'packages') ?? declared),
    ...toStrings(dig(root.pick('lerna.json') && root.parse('lerna.json'), 'packages')),
    ...(forPnpm.replace(/^packages:| - /g, ' ').match(/[^\s'"[\],]+/g) ?? []),
  ];
  const folders =
    globs.length === 0 && root.pick('nx.json') ? listFoldersBelow(root) : matchFolders(root, globs);
  return folders.filter((folder) => folder.files.has('package.json'));
}

function runsScriptOf(command: string, script: string, memberNames: unknown[]): boolean {
  if (!command.split(/[\s=,]/).includes(script) || LEAVES_SOME_OUT.test(command)) return false;
  if (FILTER_FOR_ALL.test(command)) return true;
  const chosen = [...command.matchAll(CHOOSES_MEMBERS)].map(([, name = '']) => name.replace(/^\.\//, ''));
  if (chosen.length === 0) return RUNS_EVERY_MEMBER.test(command);
  const isChosen = (name: unknown): boolean =>
    chosen.some((one) =>
      one.endsWith('*') ? String(name).startsWith(one.replace(/\*+$/, '')) : one === name,
    );
  return memberNames.some(isChosen);
}

/** The runner that a command starts with no path, unless the root's settings point it to chosen folders. */
function findSearchingRunner(root: Folder, command: string): string | undefined {
  const runner = SEARCHES_BELOW.exec(command)?.[1];
  if (runner === undefined) return undefined;
  const settings = [
    ...root.list(/^(jest|vitest)\.config\./).map((name) => root.read(name)),
    JSON.stringify(dig(root.parse('package.json'), 'jest')),
  ].join('\n');
  const isConfined =
    /\b(roots|rootDir|testMatch|include)\b["']?:\s*\[?\s*["'](<rootDir>\/|\.\/)?(src|tests?|lib)\b/;
  return isConfined.test(settings) ? undefined : runner;
}
