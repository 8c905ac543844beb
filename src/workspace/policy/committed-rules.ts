import { existsSync } from 'node:fs';
import { join } from 'node:path';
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
  const output = askGitSync(top, ['--no-literal-pathspecs', ...PLAIN_GREP, ...everyLine]);
  for (const [, name = '', line] of output.matchAll(/[^:]*:([^\0]*)\0([^\n]*\n)/gy)) {
    const path = join(top, name);
    rules.set(path, `${rules.get(path) ?? ''}${line}`);
  }
  return rules;
}
