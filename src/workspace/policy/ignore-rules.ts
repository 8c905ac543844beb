import { compileWildcard } from './wildcard.ts';

/** Paths start from the rule file's folder, have forward slashes, and end in one if they are folders. */
export type IgnoreRules = {
  /** What the last rule that matches this very path says; nothing if none matches. */
  decide(path: string): boolean | undefined;
  /** Whether the path, or a folder above it, is ignored. */
  ignores(path: string): boolean;
};

/** One pattern of a `.gitignore` or `.gitattributes`. It matches a path itself, never what is inside it. */
export function compileGitPattern(pattern: string, ignoreCase = false): (path: string) => boolean {
  const body = pattern.replace(/\/$/, '');
  const matches = compileWildcard(body.replace(/^\//, ''), ignoreCase);
  const [isAnchored, wantsFolder] = [body.includes('/'), body !== pattern];
  return (path) => {
    const isFolder = path.endsWith('/');
    const name = isFolder ? path.slice(0, -1) : path;
    return (isFolder || !wantsFolder) && matches(isAnchored ? name : name.slice(name.lastIndexOf('/') + 1));
  };
}

export const listRuleLines = (text: string): string[] =>
  text
    .split(/\r\n?|\n/)
    .map((line) => line.replace(/(?<![\\ ]) +$/, ''))
    .filter((line) => line !== '' && !line.startsWith('#'));

/** Reads text in gitignore syntax. */
export function parseIgnoreRules(text: string, ignoreCase = false): IgnoreRules {
  const rules = listRuleLines(text).map((line) => ({
    isIgnored: !line.startsWith('!'),
    matches: compileGitPattern(line.replace(/^!/, ''), ignoreCase),
  }));
  const decide = (path: string): boolean | undefined =>
    rules.findLast(({ matches }) => matches(path))?.isIgnored;
  return {
    decide,
    ignores: (path) =>
      decide(path) === true ||
      [...path.matchAll(/\//g)].some(({ index }) => decide(path.slice(0, index + 1))),
  };
}
