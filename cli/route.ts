import type { Command } from 'commander';
import { distance } from 'fastest-levenshtein';
import { Failure } from '../src/core/failure.ts';

const FLAG_FORMS: Record<string, string> = { '--fetch': 'fetch', '--poll': 'fetch', '--doctor': 'doctor' };
const PROGRAM_WORDS = ['help', '--help', '-h', '--version', '-V'];

/** What people expect a tool like this to have, and what it has instead. */
const LOOK_ALIKES: Record<string, string> = {
  review: '--review',
  plan: '--plan',
  derive: '--derive',
  diagnose: '--diagnose',
  version: '--version',
  jobs: 'list',
  ls: 'list',
  history: 'list',
  log: 'show',
  logs: 'show',
  poll: 'fetch',
  stop: 'cancel',
  init: 'install',
  setup: 'install',
  update: 'install',
  upgrade: 'install',
  settings: 'config',
  logout: 'login',
};

/** Commands that the first release lacked. It sent a sentence that starts with one of these words, and so do we. */
const LATER_COMMANDS = ['checks', 'prove', 'findings', 'report', 'config', 'hook'];

/** Puts the subcommand first. With none, it is `ask`. */
export function route(args: string[], commands: readonly Command[], interactive: boolean): string[] {
  const [first, ...rest] = args;
  if (first === undefined) return [interactive ? '--help' : 'ask'];
  const named = commands.find((command) => command.name() === first);
  if (named && LATER_COMMANDS.includes(first) && isSentence(rest, named)) return ['ask', ...args];
  if (named || PROGRAM_WORDS.includes(first)) return args;

  const flag = args.find((arg) => Object.hasOwn(FLAG_FORMS, arg));
  if (flag) return [FLAG_FORMS[flag] ?? flag, ...args.filter((arg) => arg !== flag)];

  return ['ask', ...args];
}

/** Whether the arguments after a command's name are prose: several words, and more than the command takes. */
function isSentence(args: string[], command: Command): boolean {
  const [first = '', ...rest] = args;
  const inner = findSubcommand(first, command);
  if (inner) return inner.registeredArguments.length === 0 && isSentence(rest, inner);
  const actions = command.registeredArguments[0]?.argChoices;
  if (actions?.some((action) => isNear(first, action))) return false;
  const firstFlag = args.findIndex((arg) => arg.startsWith('-'));
  const words = args.slice(0, firstFlag === -1 ? undefined : firstFlag).flatMap((arg) => arg.split(' '));
  return words.length > Math.max(1, actions ? 0 : command.registeredArguments.length);
}

const findSubcommand = (word: string, { commands }: Command): Command | undefined =>
  commands.find((command) => isNear(word, command.name()));

function isNear(typed: string, name: string): boolean {
  const letters = (text: string): string => text.split('').sort().join('');
  return distance(typed, name) <= (name.length > 4 ? 2 : 1) || letters(typed) === letters(name);
}

/** Without an explicit `ask`, a first word that looks like a subcommand is a slip of the hand, not a prompt. */
export function refuseIfCommand([word = '', second]: string[], commands: readonly Command[]): void {
  if (!/^[a-z][a-z-]+$/i.test(word)) return;
  const typed = word.toLowerCase();
  // `check run` is a slip, and `check my reasoning` is a prompt.
  const candidates = commands.filter(
    (command) =>
      !LATER_COMMANDS.includes(command.name()) ||
      second === undefined ||
      (command.name() !== typed && command.commands.some((inner) => inner.name() === second)),
  );
  const [closest] = [...candidates.map((command) => command.name()), 'help', ...Object.keys(LOOK_ALIKES)]
    .filter((name) => isNear(typed, name))
    .sort((a, b) => distance(typed, a) - distance(typed, b));
  if (closest === undefined) return;
  throw new Failure('usage', `"${word}" is not a command here, and was not sent as a prompt.`, {
    next: `Did you mean \`dualbrain ${LOOK_ALIKES[closest] ?? closest}\`? To send it as a prompt, start with \`dualbrain ask\`.`,
  });
}
