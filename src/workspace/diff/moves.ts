// Git sees a plain `mv` as a deleted file and an unrelated untracked one, so those renames are found here.
import { decodeText } from '../content.ts';
import { splitBody, extractVersion, type FileDiff, type Side } from './file-diff.ts';
import { readNewFile } from './untracked.ts';

type Deleted = { file: FileDiff; text: string };

/** As for git's own renames. */
const LEAST_SHARE = 0.5;
const MOST_OWNERS = 8;

const readText = (side: Side, file: FileDiff): string => decodeText(extractVersion(side, splitBody(file)));

/**
 * Makes a rename of each untracked file that has a deleted file's text. If either file is withheld, most of the
 * text is enough, because showing the other file would reveal the withheld content.
 */
export function joinMoves(
  folder: string,
  tracked: FileDiff[],
  untracked: FileDiff[],
  mayLeave: (path: string) => boolean,
): FileDiff[] {
  const gone = tracked.filter(({ status, body }) => status === 'deleted' && body !== '');
  if (gone.length === 0 || untracked.length === 0) return [...tracked, ...untracked];
  const deleted = gone.map((file) => ({ file, text: readText('old', file) }));
  const byText = new Map(deleted.map(({ file, text }) => [text, file]));
  const amongAll = makeSimilarityFinder(deleted);
  const amongWithheld = makeSimilarityFinder(deleted.filter(({ file }) => !mayLeave(file.path)));

  const moved = new Set<FileDiff>();
  const arrived = untracked.map((file): FileDiff => {
    const isFree = mayLeave(file.path);
    const text = readText('new', isFree ? file : readNewFile(folder, file.path));
    const source = byText.get(text) ?? (isFree ? amongWithheld : amongAll)(text);
    if (!source || source.path === file.path) return file;
    moved.add(source);
    const modes =
      file.mode && file.mode !== source.mode ? [`old mode ${source.mode}`, `new mode ${file.mode}`] : [];
    return { path: file.path, oldPath: source.path, status: 'changed', modes, body: '' };
  });
  return [...tracked.filter((file) => !moved.has(file)), ...arrived];
}

/** Makes a search for the deleted file that shares most of its lines with a text. */
function makeSimilarityFinder(deleted: Deleted[]): (text: string) => FileDiff | undefined {
  if (deleted.length === 0) return () => undefined;
  const owners = new Map<string, Deleted[]>();
  for (const source of deleted) {
    for (const line of new Set(source.text.split('\n'))) {
      // A line that many files have says little, and following it would take quadratic time.
      owners.set(line, [...(owners.get(line) ?? []), source].slice(-MOST_OWNERS));
    }
  }
  return (text) => {
    const shared = new Map<Deleted, number>();
    for (const line of text.split('\n')) {
      for (const owner of owners.get(line) ?? [])
        shared.set(owner, (shared.get(owner) ?? 0) + line.length + 1);
    }
    const [best, length = 0] = [...shared].sort(([, a], [, b]) => b - a)[0] ?? [];
    return best && length > LEAST_SHARE * Math.max(text.length, best.text.length) ? best.file : undefined;
  };
}
