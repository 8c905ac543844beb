import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from '../../core/decode.ts';
import { askGitSync } from '../git.ts';
import { listAncestors } from '../paths.ts';

/** The `.brainignore` and `.gitattributes` files of a commit: the text of each, by its absolute path. */
export type CommittedRules = Map<string, string>;

const PLAIN_GREP = ['grep', '-z', '--text', '--no-color', '--no-line-number', '--no-column'];
const RULE_FILES = [':(glob)**/.brainignore', ':(glob)**/.gitattributes'];

/** The rules as they were before a change, which therefore cannot have written them. One git call. */
export function readCommittedRules(folder: string, commit: string | undefined): CommittedRules {
  const rules: CommittedRules = new Map();
  const top = listAncestors(folder).find((above) => existsSync(join(above, '.git')));
  if (!top || !commit) return rules;
  const everyLine = ['--no-recurse-submodules', '-e', '', commit, '--', ...RULE_FILES];
  const output = askGitSync(top, ['--no-literal-pathspecs', ...PLAIN_GREP, ...everyLine], 'latin1');
  for (const [, name = '', line] of output.matchAll(/[^:]*:([^\0]*)\0([^\n]*\n)/gy)) {
    const path = join(top, Buffer.from(name, 'latin1').toString());
    rules.set(path, `${rules.get(path) ?? ''}${line}`);
  }
  return new Map([...rules].map(([path, bytes]) => [path, decodeRuleFile(bytes)]));
}

/** Git ends the last line with a newline byte even if the file does not, which in UTF-16 is half a character. */
const decodeRuleFile = (bytes: string): string =>
  decode(Buffer.from(bytes.length % 2 === 0 ? bytes : bytes.slice(0, -1), 'latin1'));
