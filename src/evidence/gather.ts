import type { Conversation } from '../conversations/store.ts';
import type { Settings } from '../core/settings.ts';
import { captureWorkspace } from './capture.ts';
import type { LedgerView } from './ledger/update.ts';
import type { Evidence } from './run.ts';
import type { Tree } from '../workspace/tree/tree.ts';

export type EvidenceAndTree = LedgerView & { tree: Tree };

/** A workspace's whole ledger, oldest first, captured up to this moment and judged against the tree. */
export async function gatherEvidence(
  root: string,
  settings: Settings,
  caller?: Conversation,
): Promise<Evidence[]> {
  return (await captureWorkspace(root, settings, caller)).evidence;
}

/** The evidence together with the tree that it was judged against, for the price of one look. */
export async function gatherEvidenceAndTree(
  root: string,
  settings: Settings,
  caller?: Conversation,
): Promise<EvidenceAndTree> {
  const { tree, ...rest } = await captureWorkspace(root, settings, caller);
  if (tree instanceof Error) throw tree;
  return { ...rest, tree };
}
