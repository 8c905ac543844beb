import { basename, dirname, resolve } from 'node:path';
import ignore from 'ignore';
import type { CommittedRules } from '../policy/committed-rules.ts';
import { isInside, toRelativeName } from '../paths.ts';

/** Whether a commit's `.gitattributes` files give a path `linguist-generated`. */
export function makeGeneratedMatcher(committed: CommittedRules, folder: string): (path: string) => boolean {
  const lines = [...committed]
    .filter(([file]) => basename(file) === '.gitattributes')
    // The last line that matches decides, and a deeper file comes after those above it.
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([file, text]) =>
      [...text.matchAll(/^(\S+)[ \t](?:.*[ \t])?([-!]?linguist-generated\S*)/gm)].map(
        ([, pattern = '', state]) => ({
          from: dirname(file),
          matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(pattern),
          isSet: state === 'linguist-generated' || state === 'linguist-generated=true',
        }),
      ),
    );
  return (path) => {
    const file = resolve(folder, path);
    const last = lines.findLast(
      ({ from, matcher }) => isInside(from, file) && matcher.ignores(toRelativeName(from, file)),
    );
    return last?.isSet ?? false;
  };
}
