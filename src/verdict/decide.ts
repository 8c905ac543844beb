import type { Facts, RunRuleFacts } from './facts.ts';
import type { Effect, Reason } from './reasons.ts';
import { requireAvailableFacts } from './rules/available-facts.ts';
import { requireFindingsClosed } from './rules/findings-closed.ts';
import { reportFlakyRuns } from './rules/flaky-runs.ts';
import { requireNoFailedRun } from './rules/no-failed-run.ts';
import { requireRequiredCommands } from './rules/required-commands.ts';
import {
  reportLimitedScope,
  requireCheckedContent,
  requireReviewedVersions,
  requireStandingApprovals,
} from './rules/review-scope.ts';
import { requireReviewerApproval } from './rules/reviewer-approval.ts';
import { requireTestPass } from './rules/test-pass.ts';
import { requireUnchangedTree } from './rules/unchanged-tree.ts';
import { requireWholeChangeShown } from './rules/whole-change-shown.ts';

export type Verdict = 'approved' | 'changes_requested' | 'inconclusive';

export type Judgement = {
  verdict: Verdict;
  /** For an approval, what supports it. Otherwise what blocks, and then what is in doubt. */
  reasons: Reason[];
  /** The ids of the runs that the verdict rests on. */
  runs: string[];
  warnings: string[];
};

// Reasons are shown in the order of their rules.
const reviewRules = [
  requireReviewerApproval,
  requireFindingsClosed,
  requireWholeChangeShown,
  requireUnchangedTree,
  requireStandingApprovals,
  requireReviewedVersions,
  requireCheckedContent,
  reportLimitedScope,
  requireAvailableFacts,
];
const runRules = [requireNoFailedRun, requireTestPass, requireRequiredCommands, reportFlakyRuns];

export const applyRunRules = (facts: RunRuleFacts): Reason[] => runRules.flatMap((rule) => rule(facts));

/** Applies every rule. Any reason that blocks wins, and any doubt prevents an approval. */
export function decide(facts: Facts): Judgement {
  const all = [...reviewRules.flatMap((rule) => rule(facts)), ...applyRunRules(facts)];
  const [blocks, doubts, supports] = [pick(all, 'blocks'), pick(all, 'doubts'), pick(all, 'supports')];
  const verdict = blocks.length > 0 ? 'changes_requested' : doubts.length > 0 ? 'inconclusive' : 'approved';
  const failedRuns = listRunIds(blocks);
  return {
    verdict,
    reasons: verdict === 'approved' ? supports : [...blocks, ...doubts],
    runs: failedRuns.length > 0 ? failedRuns : listRunIds(supports),
    warnings: all.filter(({ isWarning }) => isWarning).map(({ text }) => text),
  };
}

const pick = (reasons: Reason[], wanted: Effect): Reason[] =>
  reasons.filter(({ effect }) => effect === wanted);

const listRunIds = (reasons: Reason[]): string[] => reasons.flatMap(({ runId }) => runId ?? []);
