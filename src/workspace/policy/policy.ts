import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { stateFolder } from '../../core/state.ts';
import { isInside, realPath, toRelativeName, withSlashes } from '../paths.ts';
import type { Workspace } from '../roots.ts';
import { findTopOfRules, makeBrainignoreRule, readFromDisk, type PathRule } from './brainignore.ts';
import { readCommittedRules, type CommittedRules } from './committed-rules.ts';
import { findForbiddenReason } from './forbidden-names.ts';

/** `name` is relative to the workspace's folder; `real` is where it leads. */
export type Located = { name: string; real: string; refusal?: string };

/** Paths are absolute or relative to the workspace's folder, and are judged as written and as resolved. */
export type Policy = {
  /** Why the built-in rules or a `.brainignore` forbid a path, wherever it lies; nothing if they do not. */
  refusal(path: string): string | undefined;
  /** The same rules for a path that is to be read, which must also stay in the workspace. */
  locate(path: string): Located;
};

const LONGEST_PATH = 4096;

/**
 * The file policy, good for one request. A rule holds until its removal is committed, and, given the
 * `base` commit of a review, for all of that review.
 */
export function loadPolicy(workspace: Workspace, base?: string, head = 'HEAD'): Policy {
  let policy: Policy | undefined;
  const loaded = (): Policy =>
    (policy ??= buildPolicy(workspace, {
      committed: [...new Set([head, base])].map((commit) => readCommittedRules(workspace.folder, commit)),
      workTree: true,
    }));
  return { refusal: (path) => loaded().refusal(path), locate: (path) => loaded().locate(path) };
}

export function buildPolicy(
  { root, folder }: Workspace,
  { committed, workTree }: { committed: CommittedRules[]; workTree: boolean },
): Policy {
  const top = findTopOfRules(root);
  const state = realPath(stateFolder());
  const rules: PathRule[] = [
    (path) => (isInside(state, path) ? 'dualbrain’s own state' : findForbiddenReason(withSlashes(path))),
    ...(workTree ? [makeBrainignoreRule(top, readFromDisk, '.brainignore')] : []),
    ...committed
      .filter((files) => files.size > 0)
      .map((files) => makeBrainignoreRule(top, (file) => files.get(file), '.brainignore, as committed')),
  ];

  const judge = (path: string): Located => {
    if (path.includes('\0') || path.length > LONGEST_PATH) {
      return { name: path, real: path, refusal: 'not a valid path' };
    }
    // The other model knows the home folder only as `~`.
    const written = resolve(folder, path.replace(/^~(?=\/)/, homedir));
    const real = realPath(written);
    const forms = [...new Set([written, real])];
    const refusal = forms.flatMap((form) => rules.map((rule) => rule(form))).find(Boolean);
    return { name: toRelativeName(folder, isInside(folder, written) ? written : real), real, refusal };
  };

  return {
    // What is no path names no file.
    refusal: (path) => (path.length > LONGEST_PATH ? undefined : judge(path).refusal),
    locate(path) {
      const located = judge(path);
      const escapes = !located.refusal && !isInside(folder, located.real);
      return escapes ? { ...located, refusal: 'outside the workspace' } : located;
    },
  };
}
