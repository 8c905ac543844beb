import { parse as parseJsonc } from 'jsonc-parser';
import { isObject } from '../../core/json.ts';
import type { CheckKind } from '../check.ts';
import { dig, toStrings, type Folder } from '../discovery/folder.ts';
import type { Definition, Ecosystem, FoundCheck } from './ecosystem.ts';
import { listIncludedMembers } from './javascript-workspaces.ts';
import { defineFrom, pickKeys } from './selection.ts';
import { canBeCheck, listReachedLines, toTaskCheck, type Tasks } from './tasks.ts';

const extensions = 'js jsx mjs cjs ts tsx mts cts vue svelte astro'.split(' ');

/** Of each row, the first script that can be a check is one. */
const SCRIPTS: [CheckKind, string[]][] = [
  ['test', ['test', 'test:ci', 'test:run', 'test:unit', 'tests', 'unit', 'test:all']],
  ['build', ['build', 'compile']],
  ['build', ['typecheck', 'type-check', 'check-types', 'check:types', 'types:check', 'test:types', 'tsc']],
  ['lint', ['lint', 'lint:check']],
];

const LOCK_FILES = Object.entries({
  'pnpm-lock.yaml': 'pnpm',
  'pnpm-workspace.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  // Some site builders leave a bun lock file in projects that their users install with npm.
  'package-lock.json': 'npm',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
});

const CALLS_SCRIPTS =
  /\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|concurrently|node --run|deno task)\b[^&|;]*/g;
/** A lone runner that would wait for edits, and that a later argument can stop from doing so. */
const WATCHES =
  /^(?!.*(?:[&|;]|--watch(?:All)?=false|--no-watch))(?:ng test\b|.*\b(?:jest|vitest|mocha|react-scripts)\b.* (--watch(?:All)?)(?: |$))/;

const RUNNER_SETTINGS =
  /^((jest|vitest|playwright|cypress|ava|karma)[\w.-]*\.(conf(ig)?|workspace)\.\w+|\.mocharc\.\w+|bunfig\.toml)$/;
const pickSelection = pickKeys(
  'test(Match|Regex|PathIgnorePatterns|NamePattern|Dir|Ignore)|modulePathIgnorePatterns|roots?|rootDir|dir|projects|workspace|' +
    'include|exclude|ignore|spec|files|extension|recursive|f?grep|grepInvert|invert|(exclude)?[sS]pecPattern|match|' +
    'passWithNoTests|allowOnly|forbid-?[oO]nly|dangerouslyIgnoreUnhandledErrors|coverageThreshold|thresholds',
);

export const node: Ecosystem = {
  extensions,
  findManifest: (folder) => folder.pick('package.json'),
  findChecks(folder, manifest) {
    const data = folder.parse(manifest);
    const tasks = toTasks(dig(data, 'scripts'));
    const manager = findPackageManager(folder, data);
    return SCRIPTS.flatMap(([kind, names]): FoundCheck[] => {
      const name = names.find((script) => canBeCheck(tasks, script) || isWatchingTest(tasks, script));
      if (name === undefined) return [];
      const stopWatching = kind === 'test' ? findStopWatching(tasks, name) : '';
      // `bun test` is bun's own runner, and not the script.
      const launch = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
      const command = launch + (stopWatching && manager === 'npm' ? ' --' : '') + stopWatching;
      const check = toTaskCheck({ folder, manifest, tasks }, kind, name, command);
      return [
        {
          ...check,
          runs: listRuns(tasks, name, stopWatching),
          members: () => listIncludedMembers(folder, listReachedLines(tasks, name), name),
          define: kind === 'test' ? () => addRunnerSettings(check.define(), folder, data) : check.define,
        },
      ];
    });
  },
};

export const deno: Ecosystem = {
  extensions,
  findManifest: (folder) =>
    folder.pick('package.json') ? undefined : folder.pick('deno.json', 'deno.jsonc'),
  findChecks(folder, manifest) {
    const source = { folder, manifest, tasks: toTasks(dig(folder.parse(manifest, parseJsonc), 'tasks')) };
    const checks: FoundCheck[] = (['test', 'build', 'lint'] as const)
      .filter((name) => canBeCheck(source.tasks, name))
      .map((name) => toTaskCheck(source, name, name, `deno task ${name}`));
    if (checks[0]?.kind === 'test' || !folder.holds(/(^|[._])test\.[jt]sx?$/)) return checks;
    const define = (): Definition => defineFrom(folder, /^deno\.jsonc?$/, pickKeys('test|exclude'));
    return [{ kind: 'test', command: 'deno test', define }, ...checks];
  },
};

function toTasks(scripts: unknown): Tasks {
  const entries = Object.entries(isObject(scripts) ? scripts : {});
  const names = entries.map(([name]) => name);
  const listCalled = (line: string): string[] =>
    (line.match(CALLS_SCRIPTS) ?? [])
      .flatMap((call) => call.split(/[\s"']+/))
      .map((word) => word.replace(/^(npm|pnpm|yarn|bun):/, ''))
      .flatMap((word) =>
        names.filter((name) => (word.includes('*') ? matchesStart(name, word) : name === word)),
      );
  return new Map(
    entries.map(([name, script]) => {
      const lines = toStrings(dig(script, 'command') ?? script);
      return [name, { lines, calls: [`pre${name}`, ...lines.flatMap(listCalled), `post${name}`] }];
    }),
  );
}

const matchesStart = (name: string, glob: string): boolean =>
  !glob.startsWith('*') && name.startsWith(glob.slice(0, glob.indexOf('*')));

/** The script between its `pre` and `post` scripts. Those that it calls are named in its own line. */
const listRuns = (tasks: Tasks, name: string, suffix: string): string[] =>
  [`pre${name}`, name, `post${name}`].flatMap((script) =>
    (tasks.get(script)?.lines ?? []).map((line) => (script === name ? line + suffix : line)),
  );

function findStopWatching(tasks: Tasks, name: string): string {
  const found = WATCHES.exec(tasks.get(name)?.lines[0] ?? '');
  return found ? ` ${found[1] ?? '--watch'}=false` : '';
}

const isWatchingTest = (tasks: Tasks, name: string): boolean =>
  name === 'test' && findStopWatching(tasks, name) !== '';

/** The nearest folder that says so decides, since a workspace has one lock file for all its members. */
function findPackageManager(folder: Folder, data: unknown): string {
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(toStrings(dig(data, 'packageManager')).join())?.[1];
  const known = declared ?? LOCK_FILES.find(([file]) => folder.files.has(file))?.[1];
  const { parent } = folder;
  if (known || !parent) return known ?? 'npm';
  return findPackageManager(parent, parent.pick('package.json') && parent.parse('package.json'));
}

function addRunnerSettings(definition: Definition, folder: Folder, data: unknown): Definition {
  const manifest = folder.locate('package.json');
  const inManifest = ['jest', 'mocha', 'ava'].flatMap((key) =>
    pickSelection(JSON.stringify(dig(data, key)) ?? ''),
  );
  return {
    ...definition,
    ...defineFrom(folder, RUNNER_SETTINGS, pickSelection),
    // The rest of Vite's settings use `include` and `root` too, and for other things.
    ...defineFrom(folder, /^vite\.config\.\w+$/, (text) => pickKeys('test')(text).flatMap(pickSelection)),
    [manifest]: [definition[manifest], ...inManifest].join('\n'),
  };
}
