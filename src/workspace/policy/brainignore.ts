import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decode } from '../../core/decode.ts';
import { isInside, toRelativeName, listAncestors } from '../paths.ts';
import { listRuleLines, parseIgnoreRules } from './ignore-rules.ts';

/** Gives the text of a rule file by its absolute path. */
export type RuleSource = (file: string) => string | undefined;

/** Why an absolute path may not leave; nothing if it may. */
export type PathRule = (path: string) => string | undefined;

const UNREADABLE = '\0';

export const readFromDisk: RuleSource = (file) => {
  if (!existsSync(file)) return undefined;
  try {
    return statSync(file).isFile() ? decode(readFileSync(file)) : undefined;
  } catch {
    return UNREADABLE;
  }
};

/** The highest folder whose rules count: the repository's top, or for a submodule its superproject's. */
export function findTopOfRules(root: string): string {
  const folders = listAncestors(root);
  const isTop = (folder: string): boolean =>
    existsSync(join(folder, '.git')) &&
    !/^gitdir: .*[/\\]modules[/\\]/.test(readFromDisk(join(folder, '.git')) ?? '');
  return folders.find(isTop) ?? folders.at(-1) ?? root;
}

/** Each file is judged alone and any one can forbid, so a `!` line lifts only a rule of its own file. */
export function makeBrainignoreRule(top: string, source: RuleSource, reason: string): PathRule {
  const known = new Map<string, PathRule[]>();
  const rulesOver = (folder: string): PathRule[] => {
    let rules = known.get(folder);
    if (rules) return rules;
    const text = source(join(folder, '.brainignore'));
    // On Windows one folder has many spellings, such as `c:` and `C:`, so the names are not compared as text.
    const inherited = toRelativeName(top, folder) === '' ? [] : rulesOver(dirname(folder));
    rules = text ? [...inherited, parseRuleFile(folder, text, reason)] : inherited;
    known.set(folder, rules);
    return rules;
  };
  return (path) => {
    if (!isInside(top, path) || toRelativeName(top, path) === '') return undefined;
    return rulesOver(dirname(path))
      .map((rule) => rule(path))
      .find(Boolean);
  };
}

function parseRuleFile(folder: string, text: string, reason: string): PathRule {
  // A rule that cannot be read may cover anything. A bad byte in a comment does no harm.
  if (text.includes('\0') || listRuleLines(text).some((line) => line.includes('\ufffd'))) {
    return () => 'a .brainignore above it has a rule that cannot be read; save it as UTF-8';
  }
  const rules = parseIgnoreRules(text.normalize(), true);
  return (path) => {
    const name = toRelativeName(folder, path).normalize();
    const listed = rules.ignores(name) || (rules.ignores(`${name}/`) && isFolder(path));
    return listed ? reason : undefined;
  };
}

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
