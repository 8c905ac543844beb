import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../core/failure.ts';
import { readIfPresent } from '../../core/state.ts';
import { git, splitOnNul } from '../git.ts';
import { fingerprintInGit, statIfPresent, type Fingerprint } from './fingerprint.ts';

/** The files under a root, by paths relative to it. */
export type Listing = {
  head: string | null;
  tracked: string[];
  untracked: string[];
  /** Ignored files, and ignored folders without what they hold. */
  ignored: string[];
  /** The tracked files that may differ from HEAD, each with what HEAD has, where git says. */
  suspects: Map<string, Fingerprint | undefined>;
};

const MOST_UNTRACKED = 20_000;
const STATUS = [
  'status',
  '--porcelain=v2',
  '-z',
  '--branch',
  '--no-ahead-behind',
  '--no-renames',
  '--untracked-files=all',
  '--ignored=matching',
  '--ignore-submodules=none',
];
const IGNORED_WITHOUT_GIT = ['.git', 'node_modules', '__pycache__', '.venv', '.*_cache', '.DS_Store'];

const emptyListing = (): Listing => ({
  head: null,
  tracked: [],
  untracked: [],
  ignored: [],
  suspects: new Map(),
});

export async function listFiles(root: string): Promise<Listing> {
  const known = await askRepository(root);
  // A repository further up may ignore this whole folder, and would then never report a change in it.
  const listing = known && known.tracked.length + known.untracked.length > 0 ? known : await walk(root);
  if (listing.untracked.length <= MOST_UNTRACKED) return listing;
  throw new Failure('over-limit', `The workspace has over ${MOST_UNTRACKED} untracked files.`, {
    next: 'Commit them, or name them in .gitignore.',
  });
}

async function askRepository(root: string): Promise<Listing | undefined> {
  const answers = await Promise.all([
    git(root, ['rev-parse', '--show-prefix']),
    git(root, [...STATUS, '--', '.']),
    git(root, ['ls-files', '-zv', '--recurse-submodules']),
  ]).catch(() => undefined);
  if (!answers) return undefined;
  const [prefixLine, status, index] = answers;
  const fromRoot = (path: string): string => path.slice(prefixLine.length - 1).replace(/\/$/, '');
  const listing = emptyListing();

  for (const entry of splitOnNul(index)) {
    const path = entry.slice(2);
    listing.tracked.push(path);
    // `git status` does not look at a file that is marked assume-unchanged or skip-worktree.
    if (entry[0] !== 'H' && statIfPresent(join(root, path))) listing.suspects.set(path, undefined);
  }
  for (const entry of splitOnNul(status)) {
    const [kind, ...fields] = entry.split(' ');
    const pathFrom = (field: number): string => fromRoot(fields.slice(field).join(' '));
    if (kind === '?' && entry.endsWith('/')) await walk(root, `${pathFrom(0)}/`, listing);
    else if (kind === '?') listing.untracked.push(pathFrom(0));
    else if (kind === '!') listing.ignored.push(pathFrom(0));
    else if (kind === 'u') listing.suspects.set(pathFrom(9), undefined);
    else if (kind === '1')
      listing.suspects.set(pathFrom(7), fingerprintInGit(fields[2] ?? '', fields[5] ?? ''));
    else listing.head = /^# branch\.oid (\w+)$/.exec(entry)?.[1] ?? listing.head;
  }
  return listing;
}

/**
 * Lists a folder without git: every file is untracked, and its own `.gitignore` still applies. This also serves
 * for an untracked repository, whose settings are not the user's and could name programs for git to run.
 */
async function walk(root: string, top = '', listing = emptyListing()): Promise<Listing> {
  const { default: ignore } = await import('ignore');
  const rules = ignore({ allowRelativePaths: true })
    .add(IGNORED_WITHOUT_GIT)
    .add(readIfPresent(join(root, top, '.gitignore')) ?? '');
  const folders = [''];
  for (const folder of folders) {
    if (listing.untracked.length > MOST_UNTRACKED) break;
    for (const entry of readdirSync(join(root, top, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if (rules.ignores(entry.isDirectory() ? `${path}/` : path)) listing.ignored.push(top + path);
      else if (entry.isDirectory()) folders.push(`${path}/`);
      else listing.untracked.push(top + path);
    }
  }
  return listing;
}
