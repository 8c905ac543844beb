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

/** Puts the subcommand first. With none, it is `ask`. */
export function route(args: string[], commands: string[], interactive: boolean): string[] {
  const [first] = args;
  if (first === undefined) return [interactive ? '--help' : 'ask'];
  if (commands.includes(first) || PROGRAM_WORDS.includes(first)) return args;

  const flag = args.find((arg) => Object.hasOwn(FLAG_FORMS, arg));
  if (flag) return [FLAG_FORMS[flag] ?? flag, ...args.filter((arg) => arg !== flag)];

  return ['ask', ...args];
}

/** Without an explicit `ask`, a first word that looks like a subcommand is a slip of the hand, not a prompt. */
export function refuseIfCommand(word: string, commands: string[]): void {
  if (!/^[a-z][a-z-]+$/i.test(word)) return;
  const typed = word.toLowerCase();
  const letters = (text: string): string => text.split('').sort().join('');
  const near = (name: string): boolean =>
    distance(typed, name) <= (name.length > 4 ? 2 : 1) || letters(typed) === letters(name);
  const [closest] = [...commands, 'help', ...Object.keys(LOOK_ALIKES)]
    .filter(near)
    .sort((a, b) => distance(typed, a) - distance(typed, b));
  if (closest === undefined) return;
  throw new Failure('usage', `"${word}" is not a command here, and was not sent as a prompt.`, {
    next: `Did you mean \`dualbrain ${LOOK_ALIKES[closest] ?? closest}\`? To send it as a prompt, start with \`dualbrain ask\`.`,
  });
}
