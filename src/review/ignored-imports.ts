// A rule such as `lib/`, which templates of `.gitignore` bring along, can hide a new source file. The checks pass,
// since the file is on disk, but the reviewer never sees it and the commit lacks it.
import { join, posix } from 'node:path';
import { formatList } from '../core/text.ts';
import { isByproduct } from '../evidence/freshness/edits.ts';
import { isSourceName } from '../workspace/diff/omission.ts';
import { printable } from '../workspace/paths.ts';
import { readEntries } from '../workspace/tree/listing.ts';
import type { Subject } from './subject.ts';

const ADDED_IMPORT = /^\+.*\b(import|require|from|include|mod)\b.*/gm;
const NOT_WRITTEN_BY_HAND = /(^|\/)(\..*|node_modules|vendor|v?env|dist|out|gen|.*generated.*)(\/|$)/;

/** A warning if the change seems to import source that git ignores. That can be meant, so it blocks nothing. */
export function warnOfIgnoredImports({ tree: { root, listing }, work }: Subject): string[] {
  const imports = work.flatMap(({ patch }) => patch.match(ADDED_IMPORT) ?? []);
  if (imports.length === 0) return [];
  // `from lib.util import x` and `require('./lib/util')` both become `…/lib/util/…`.
  const words = `${imports.join('\n').replace(/[^\w-]+/g, '/')}/`;
  const isImported = (path: string): boolean => {
    const { dir, name } = posix.parse(path);
    const ending = name === 'index' || name === '__init__' ? dir : posix.join(dir, name);
    return isSourceName(path) && words.includes(`/${ending.replaceAll('.', '/')}/`);
  };
  const hidden = listing.ignored
    .filter((entry) => !NOT_WRITTEN_BY_HAND.test(entry) && !isByproduct(`${entry}/`))
    .flatMap((entry) => {
      const { dir, base } = posix.parse(entry);
      const paths = isSourceName(base)
        ? [base]
        : readEntries(join(root, entry)).map(({ name }) => `${base}/${name}`);
      return paths.filter(isImported).map((path) => printable(posix.join(dir, path)));
    });
  if (hidden.length === 0) return [];
  return [
    `The change seems to import ${formatList(hidden)}, which git ignores, so that is not reviewed and a commit will lack it. \`git check-ignore -v FILE\` names the rule.`,
  ];
}
