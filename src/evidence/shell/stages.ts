import { homedir } from 'node:os';
import { posix } from 'node:path';
import { parse, type ParseEntry } from 'shell-quote';
import { findInnerScript, toProgramName, withoutLaunchers, withoutWrappers } from './launchers.ts';

/** One simple command of a shell line. */
export type Stage = {
  /** As typed, less redirections, variables and wrappers such as `time`. */
  words: string[];
  /** From the bare name of the program that does the work: `pytest -q` for `uv run python -m pytest -q`. */
  call: string[];
  /** The call as one line for patterns to match, with the options that variables add. A space inside a word is `_`. */
  text: string;
  /** That program as it was typed, with its path. */
  programPath: string;
  /** The variables that the line has set for it, each as `NAME=value`. */
  variables: string[];
  /** The container or service that it runs in. */
  container?: string;
  /** Where `cd` has led by now: relative to the line's own folder, or absolute. May hold a `$variable`. */
  folder: string;
  /** The operators on its two sides, '' at an end of the line. */
  before: string;
  after: string;
  negated: boolean;
  /** The files that its redirections name. */
  writes: string[];
};

const HEREDOC = /(?<!<)<<-?\s*(['"]?)(\w+)\1(.*)\n[^]*?(?:^[ \t]*\2$|$(?![^]))/gm;
const QUIRKS =
  /'[^']*'|"(?:\\[^]|[^"\\])*"|\$\([^)]*\)|`[^`]*`|\\[^]|(?<!\S)#.*|(?<![^\s;])\d(?=[<>])|&>|\n/g;
const OPTIONS_VARIABLE = /^(?:PYTEST_ADDOPTS|GOFLAGS|NODE_OPTIONS)=(.+)/;
const SEPARATORS: Record<string, string> = {
  '&&': '&&',
  '||': '||',
  '|': '|',
  '|&': '|',
  ';': ';',
  ';;': ';',
  '&': '&',
};

/** Splits a command line into its simple commands. One that no shell would accept has none. */
export function parseStages(line: string, start = '.'): Stage[] {
  const stages: Stage[] = [];
  const outerFolders: string[] = [];
  let folder = start;
  let typed: string[] = [];
  let writes: string[] = [];

  const close = (): void => {
    const found = expand(typed, writes, folder);
    [typed, writes] = [[], []];
    const [first] = found;
    if (!first) return;
    first.before = stages.at(-1)?.after ?? '';
    stages.push(...found);
    if (found.length === 1) folder = folderAfter(first, stages);
  };

  const tokens = tokenise(line);
  for (let token; (token = tokens.shift()) !== undefined;) {
    if (typeof token === 'string') typed.push(token);
    else if (!('op' in token)) continue;
    else if (token.op === 'glob') typed.push(token.pattern);
    else if (/^[<>]/.test(token.op) && token.op !== '<(')
      writes.push(...tokens.splice(0, 1).filter((target) => typeof target === 'string'));
    else {
      close();
      const last = stages.at(-1);
      if (token.op.endsWith('(')) outerFolders.push(folder);
      else if (token.op === ')') folder = outerFolders.pop() ?? folder;
      else if (last) last.after ||= SEPARATORS[token.op] ?? ';';
    }
  }
  close();
  const last = stages.at(-1);
  if (last?.after === ';') last.after = '';
  return stages;
}

/** `shell-quote` reads a newline as a space, heredoc text as words, and a Windows path as escapes. */
function tokenise(line: string): ParseEntry[] {
  const tamed = line
    .replaceAll('\r\n', '\n')
    .replace(HEREDOC, '$3')
    .replace(QUIRKS, (found) => {
      if (/^['"]/.test(found)) return found;
      if (/^[$`]/.test(found)) return '$_';
      if (found.startsWith('\\')) return found.replace(/\\\n/, ' ').replace(/\\(?=[\w.])/, '/');
      return { '\n': ' ; ', '&>': '>' }[found] ?? '';
    });
  try {
    return parse(tamed, (name) => ({ HOME: homedir(), PWD: '.' })[name] ?? `$${name}`);
  } catch {
    return [];
  }
}

function expand(typed: string[], writes: string[], folder: string): Stage[] {
  const words = withoutWrappers(typed);
  const [program, ...args] = withoutLaunchers(words);
  if (program === undefined) return [];
  const call = [toProgramName(program), ...args];
  const negated = typed.includes('!');
  const script = findInnerScript(call);
  if (script !== undefined) {
    return parseStages(script, folder).map((stage) => ({ ...stage, negated: negated || stage.negated }));
  }
  const options = typed.flatMap((word) => OPTIONS_VARIABLE.exec(word)?.[1] ?? []);
  const text = [...call.map((word) => word.replace(/\s/g, '_')), ...options].join(' ');
  const variables = typed.slice(0, typed.length - call.length).filter((word) => /^\w+=/.test(word));
  return [
    { words, call, text, programPath: program, variables, folder, before: '', after: '', negated, writes },
  ];
}

function folderAfter({ call: [program = '', ...args], folder }: Stage, stages: Stage[]): string {
  if (program === 'popd') return stages.findLast(({ call }) => call[0] === 'pushd')?.folder ?? '$OLDPWD';
  if (!/^(cd|chdir|pushd|set-location|sl)$/i.test(program)) return folder;
  const target = args.find((arg) => !/^(-.+|\/d)$/i.test(arg)) ?? '~';
  if (target === '-') return stages.findLast((stage) => stage.folder !== folder)?.folder ?? '$OLDPWD';
  return moveTo(folder, target);
}

/** Joins paths as typed, in either system's spelling. */
export function moveTo(folder: string, target: string): string {
  const path = target.replace(/^~(?=$|[/\\])/, homedir()).replaceAll('\\', '/');
  if (/^([a-z]:)?\//i.test(path)) return path;
  return folder.includes('$') ? folder : posix.join(folder, path);
}
