import { join } from 'node:path';
import { KIB } from '../../core/text.ts';
import { readContent, SAMPLE_BYTES } from '../content.ts';
import { git, gitBytes, splitOnNul } from '../git.ts';
import { limits } from '../limits.ts';
import { batch } from '../tree/compare.ts';
import { fingerprintOnDisk } from '../tree/fingerprint.ts';
import type { FileDiff } from './file-diff.ts';
import { isSourceName } from './omission.ts';
import { parsePatch } from './parse.ts';
import { transcodeDiffs } from './utf16.ts';

export type Part = 'all' | 'staged' | 'unstaged';
/** With a `target`, `base` is compared with that commit, and `part` does not apply. */
export type Comparison = { folder: string; base: string; part: Part; target?: string };

export const endsInWorkTree = ({ part, target }: Comparison): boolean => part !== 'staged' && !target;

const RENAMES = ['--find-renames', '-l1000'];

// The redactor needs each file whole: a hunk may hold the middle of a key, and nothing that says so.
const WHOLE_FILES = [
  '--patch',
  `--unified=${limits.fileBytes}`,
  '--no-prefix',
  '--full-index',
  '--relative',
  '--no-ext-diff',
  '--no-textconv',
  '--submodule=short',
  '--ignore-submodules=none',
  ...RENAMES,
];

const SMALL_BYTES = 64 * KIB;

/** Git's plumbing, unlike `git diff`, reads none of the user's display settings and never writes the index. */
function buildCommand({ base, part, target }: Comparison, options: string[]): string[] {
  if (target) return ['diff-tree', '-r', ...options, base, target];
  if (part === 'unstaged') return ['diff-files', '--ours', ...options];
  return ['diff-index', ...(part === 'staged' ? ['--cached'] : []), ...options, base];
}

async function diff(comparison: Comparison, options: string[], paths: string[]): Promise<FileDiff[]> {
  const sparing = ['-c', `core.bigFileThreshold=${limits.fileBytes}`];
  const args = [...sparing, ...buildCommand(comparison, [...WHOLE_FILES, ...options]), '--', ...paths];
  return transcodeDiffs(parsePatch(await gitBytes(comparison.folder, args)));
}

/** A deleted file cannot be looked at on disk, so a small one is fetched whatever git calls it. */
export async function readTrackedDiffs(comparison: Comparison): Promise<FileDiff[]> {
  const files = await diff(comparison, [], []);
  const unseen = files.filter(({ opaque, status }) => opaque && status === 'deleted');
  const fetched = await fetchAsText(comparison, await keepSmallAtBase(comparison, unseen));
  const byPath = new Map(fetched.map((file) => [file.path, file]));
  return files.map((file) => (file.opaque && byPath.get(file.path)) || file);
}

const batchPaths = (files: FileDiff[]): string[][] =>
  [...batch(files)].map((some) => some.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : path)));

async function keepSmallAtBase({ folder, base }: Comparison, files: FileDiff[]): Promise<FileDiff[]> {
  const small = new Set<string>();
  for (const paths of batchPaths(files)) {
    const listing = await git(folder, ['ls-tree', '-z', '--long', base, '--', ...paths]);
    for (const [, size, path = ''] of listing.matchAll(/ (\d+)\t([^\0]+)/g)) {
      if (Number(size) <= SMALL_BYTES) small.add(path);
    }
  }
  return files.filter(({ path }) => small.has(path));
}

async function fetchAsText(comparison: Comparison, files: FileDiff[]): Promise<FileDiff[]> {
  const texts: FileDiff[] = [];
  for (const paths of batchPaths(files)) {
    const fetched = await diff(comparison, ['--text'], paths);
    texts.push(...fetched.filter(({ path }) => paths.includes(path)));
  }
  return texts;
}

/** Git calls a file binary on the word of `.gitattributes`. This decides by content, and fetches what is text. */
export async function inspectOpaqueFiles(comparison: Comparison, opaque: FileDiff[]): Promise<FileDiff[]> {
  const inspected: FileDiff[] = [];
  const texts: FileDiff[] = [];
  for (const file of opaque) {
    const path = join(comparison.folder, file.path);
    const { flaw, bytes } = readContent(path);
    // The file on disk says nothing of another version in the index or in a commit.
    const isOnDisk =
      endsInWorkTree(comparison) || fingerprintOnDisk(path, comparison.base) === file.blobs?.[1];
    if (file.status === 'deleted' && !isSourceName(file.path)) inspected.push({ ...file, flaw: 'binary' });
    else if (isOnDisk && flaw && flaw !== 'missing')
      inspected.push({ ...file, flaw, sample: Buffer.from(bytes.subarray(0, SAMPLE_BYTES)) });
    else texts.push(file);
  }
  return [...inspected, ...(await fetchAsText(comparison, texts))];
}

/** Where files came from, across the whole repository and named from its top. A subfolder's diff cannot tell. */
export async function listRepositoryRenames(comparison: Comparison): Promise<{ from: string; to: string }[]> {
  const options = ['-z', '--name-status', '--diff-filter=R', '--ignore-submodules', ...RENAMES];
  const fields = splitOnNul(await git(comparison.folder, buildCommand(comparison, options)));
  return fields.flatMap((_, at) =>
    at % 3 === 0 ? { from: fields[at + 1] ?? '', to: fields[at + 2] ?? '' } : [],
  );
}
