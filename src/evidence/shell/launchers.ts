// The words that stand before the program that does a command's work.

/** These change nothing about what is run. `done` is not among them: a loop ends with only its last round's exit code. */
const WRAPPERS = [
  /^(\w+=\S*|[!{}]|if|then|else|elif|while|until|do|fi|exec|nohup|call|corepack)( |$)/,
  /^command (?!-[vV])/,
  /^(env|cross-env|time|nice|sudo|stdbuf|xvfb-run|caffeinate)( -[un] \S+| -\S+)* (?=\S)/,
  /^timeout( -[ks] \S+| -\S+)* \d\S* /,
  /^dualbrain run( --)? /,
];

/** These find or instrument the program. */
const LAUNCHERS = [
  /^(npx|pnpx|bunx|uvx|c8|nyc)( (-p|--package|-r|--reporter) \S+| -\S+)* /,
  /^(npm|pnpm|yarn|bun|bundle|mise) (exec|dlx|x)( -[^w]\S*)* /,
  /^(uv|poetry|pipenv|pdm|hatch|rye|pixi|conda) run( (--with|--extra|--group|--python|--project|--package|--directory|-n|-e) \S+| -\S+)* /,
  /^(python[\d.]*|py|coverage run)( -[WX] \S+| -[^mc]\S*)* -m /,
  /^(pnpm|yarn|bun)( run)? (?=(vitest|jest|mocha|ava|playwright|tsc|eslint)( |$))/,
  /^(php|node)( -\S+)* (?=\S*\bbin\/(phpunit|pest|jest|mocha|vitest))/,
  /^dotenv( \S+)*? -- /,
];

export const toProgramName = (word: string): string =>
  word.replace(/^.*[/\\]/, '').replace(/\.(exe|cmd|bat)$|(?<=.)@[\w.^~-]+$/i, '');

function without(prefixes: RegExp[], words: string[]): string[] {
  const [first, ...rest] = words;
  if (first === undefined) return [];
  const spelled = [/^\w+=/.test(first) ? first : toProgramName(first), ...rest];
  const text = spelled.map((word) => word.replace(/\s/g, '_')).join(' ');
  for (const prefix of prefixes) {
    const found = prefix.exec(text)?.[0];
    if (found) return without(prefixes, words.slice(found.trimEnd().split(' ').length));
  }
  return words;
}

export const withoutWrappers = (words: string[]): string[] => without(WRAPPERS, words);

export const withoutLaunchers = (words: string[]): string[] => without([...WRAPPERS, ...LAUNCHERS], words);

/** The line that `sh -c` and its kin are given to run. */
export function findInnerScript([program = '', ...args]: string[]): string | undefined {
  if (/^(ba|z|da|k)?sh$/.test(program)) {
    const flag = args.findIndex((arg) => /^-[a-z]*c$/.test(arg));
    return flag === -1 ? undefined : args[flag + 1];
  }
  if (!/^(cmd|powershell|pwsh)$/i.test(program)) return undefined;
  const flag = args.findIndex((arg) => /^(\/c|-c|-command)$/i.test(arg));
  return flag === -1 ? undefined : args.slice(flag + 1).join(' ');
}

/** Words as a line that a shell would split back into them. */
export function asLine(words: string[]): string {
  const quoted = (word: string): string =>
    /^[\p{L}\p{N}_@%+=:,./*-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return words.map(quoted).join(' ');
}
