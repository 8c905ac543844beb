import type { Conversation } from '../conversations/conversation.ts';
import { Failure } from '../core/failure.ts';
import { plural } from '../core/text.ts';
import { EMPTY_BASE, readChangeAgainst, type BasedChange } from '../workspace/based-change.ts';
import { readChange, type ChangedFile } from '../workspace/change.ts';
import { realFolder } from '../workspace/folders.ts';
import { askGit } from '../workspace/git.ts';
import type { Workspace } from '../workspace/roots.ts';

const DEFAULT_BRANCHES = ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master', 'trunk'];
const HOOKED_WITHIN_MS = 60_000;

type ReviewScope = {
  base?: string;
  conversation?: Conversation;
  /** When the conversation began. */
  conversationStart?: number;
  /** Whether a file is somebody's work, as opposed to what the tests left behind. */
  isWork: (file: ChangedFile) => boolean;
};

/**
 * What a review is about, where no base is given: all that is uncommitted, plus the commits of this conversation;
 * or, outside one and on a clean tree, the commits of this branch.
 */
export async function readChangeToReview(
  workspace: Workspace,
  { base, conversation, conversationStart, isWork }: ReviewScope,
): Promise<BasedChange> {
  const change =
    base !== undefined
      ? await readChangeAgainst(workspace, base)
      : conversation
        ? await readConversationChange(workspace, conversation, conversationStart)
        : await readBranchChange(workspace, isWork);
  if (change.files.some(isWork)) return change;
  const aside = change.files.length > 0 ? ', apart from what the tests wrote' : '';
  throw new Failure(
    'nothing-to-review',
    `There is nothing to review: no file differs from ${change.base}${aside}.`,
    {
      next: 'To review commits, give `base` (--base) an earlier ref, such as `main` or `HEAD~1`.',
    },
  );
}

async function readConversationChange(
  workspace: Workspace,
  conversation: Conversation,
  conversationStart = Infinity,
): Promise<BasedChange> {
  const start = Math.min(conversationStart, conversation.firstSeenAt);
  // The commit that a hook noted is exact, where commit times are whole seconds; but only if hooks ran from the start.
  const noted = Object.entries(conversation.startCommits ?? {}).find(
    ([path]) => realFolder(path) === workspace.root,
  )?.[1];
  const before = noted && conversation.firstSeenAt - start < HOOKED_WITHIN_MS ? [`^${noted}`] : [];
  const since = `--max-age=${Math.floor(start / 1000)}`;
  const listed = await askGit(workspace.folder, [
    'rev-list',
    '--first-parent',
    '--parents',
    '--ignore-missing',
    since,
    'HEAD',
    ...before,
    '--',
  ]);
  if (listed === undefined) return readChangeAgainst(workspace);
  const commits = listed.split('\n');
  const [, parent] = commits.at(-1)?.split(' ') ?? [];
  if (parent === undefined)
    return { ...(await readChange(workspace, { fromEmpty: true })), base: EMPTY_BASE };
  return readChangeAgainst(
    workspace,
    parent,
    `before this conversation’s ${plural(commits.length, 'commit')}`,
  );
}

async function readBranchChange(workspace: Workspace, isWork: ReviewScope['isWork']): Promise<BasedChange> {
  const uncommitted = await readChangeAgainst(workspace);
  if (uncommitted.files.some(isWork)) return uncommitted;
  const forkFrom = async (ref: string): Promise<{ ref: string; commit: string | undefined }> => ({
    ref,
    commit: await askGit(workspace.folder, ['merge-base', ref, 'HEAD']),
  });
  const [upstream, ...defaults] = await Promise.all(['@{upstream}', ...DEFAULT_BRANCHES].map(forkFrom));
  const fork = [upstream, defaults.find(({ commit }) => commit)].find(
    (one) => one?.commit && one.commit !== uncommitted.baseCommit,
  );
  return fork ? readChangeAgainst(workspace, fork.ref) : uncommitted;
}
