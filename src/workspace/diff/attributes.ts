import { basename, dirname, resolve } from 'node:path';
import { isInside, toRelativeName } from '../paths.ts';
import type { CommittedRules } from '../policy/committed-rules.ts';
import { compileGitPattern } from '../policy/ignore-rules.ts';

/** A pattern, which may be quoted, and its attributes. Git skips comments and negative patterns. */
const LINE = /^[ \t]*(?:"([^"\n]+)"|([^\s#!]\S*))[ \t](.*)/gm;
const GENERATED = /^[-!]?linguist-generated(=|$)/;

/** Whether a commit's `.gitattributes` files give a path `linguist-generated`. */
export function makeGeneratedMatcher(committed: CommittedRules, folder: string): (path: string) => boolean {
  const rules = [...committed]
    .filter(([file]) => basename(file) === '.gitattributes')
    // The last line that matches decides, and a deeper file comes after those above it.
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([file, text]) =>
      [...text.matchAll(LINE)].flatMap(([, quoted, bare = '', attributes = '']) => {
        const state = attributes.split(/\s+/).findLast((attribute) => GENERATED.test(attribute));
        if (!state || bare.startsWith('[attr]')) return [];
        const isSet = state === 'linguist-generated' || state === 'linguist-generated=true';
        return { from: dirname(file), matches: compileGitPattern(quoted ?? bare), isSet };
      }),
    );
  return (path) => {
    const file = resolve(folder, path);
    const last = rules.findLast(
      ({ from, matches }) => isInside(from, file) && matches(toRelativeName(from, file)),
    );
    return last?.isSet ?? false;
  };
}
