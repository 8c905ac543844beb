import type { Facts, RunRuleFacts } from './facts.ts';
import { bases, type Basis, type Effect, type Reason } from './reasons.ts';
import { requireAvailableFacts } from './rules/available-facts.ts';
import { requireChecksPass } from './rules/checks-pass.ts';
import { requireRerunAfterFailure } from './rules/earlier-failures.ts';
import { requireEveryPartAnswered } from './rules/every-part-answered.ts';
import { requireFindingsClosed } from './rules/findings-closed.ts';
import { reportFlakyRuns } from './rules/flaky-runs.ts';
import { requireNoFailedRun } from './rules/no-failed-run.ts';
import { reportRemovedChecks } from './rules/removed-checks.ts';
import { requireRequiredChecks } from './rules/required-checks.ts';
import {
  reportLimitedScope,
  requireCheckedContent,
  requireReviewedVersions,
  requireStandingApprovals,
} from './rules/review-scope.ts';
import { requireReviewerApproval } from './rules/reviewer-approval.ts';
import { reportFailedBefore, requireBrokenTestsRuled, weighProof } from './rules/tests-need-change.ts';
import { requireUnchangedTree } from './rules/unchanged-tree.ts';
import { requireWholeChangeShown } from './rules/whole-change-shown.ts';

export type Verdict = 'approved' | 'changes_requested' | 'inconclusive';

export type Judgement = {
  verdict: Verdict;
  /** For an approval, what supports it. Otherwise what blocks, and then what is in doubt. */
  reasons: Reason[];
  /** Only for an approval. */
  basis?: Basis;
  /** The ids of the runs that the verdict rests on. */
  runs: string[];
  warnings: string[];
};

// Reasons are shown in the order of their rules.
const reviewRules = [
  requireReviewerApproval,
  requireEveryPartAnswered,
  requireFindingsClosed,
  requireWholeChangeShown,
  requireUnchangedTree,
  requireStandingApprovals,
  requireReviewedVersions,
  requireCheckedContent,
  reportLimitedScope,
  requireAvailableFacts,
];
const runRules = [
  requireNoFailedRun,
  requireChecksPass,
  requireRequiredChecks,
  requireRerunAfterFailure,
  reportFlakyRuns,
  reportRemovedChecks,
];
const proofRules = [requireBrokenTestsRuled, weighProof, reportFailedBefore];

export function applyRunRules(facts: RunRuleFacts): Reason[] {
  const reasons = runRules.flatMap((rule) => rule(facts));
  // One check can serve several packages and be required too. It is explained once, and not at all once it has failed.
  return reasons.filter((reason, at) => {
    const rival = reasons.find(({ subject }) => subject !== undefined && subject === reason.subject);
    return rival === undefined || reasons.indexOf(rival) === at;
  });
}

/** Applies every rule. Any reason that blocks wins, and any doubt prevents an approval. */
export function decide(facts: Facts): Judgement {
  const all = [...reviewRules, applyRunRules, ...proofRules].flatMap((rule) => rule(facts));
  const [blocks, doubts, supports] = [pick(all, 'blocks'), pick(all, 'doubts'), pick(all, 'supports')];
  const verdict = blocks.length > 0 ? 'changes_requested' : doubts.length > 0 ? 'inconclusive' : 'approved';
  const failedRuns = listRunIds(blocks);
  return {
    verdict,
    reasons: verdict === 'approved' ? supports : [...blocks, ...doubts],
    basis:
      verdict === 'approved'
        ? bases.find((basis) => supports.some((reason) => reason.basis === basis))
        : undefined,
    runs: failedRuns.length > 0 ? failedRuns : listRunIds(supports),
    warnings: all.filter(({ isWarning }) => isWarning).map(({ text }) => text),
  };
}

const pick = (reasons: Reason[], wanted: Effect): Reason[] =>
  reasons.filter(({ effect }) => effect === wanted);

const listRunIds = (reasons: Reason[]): string[] => reasons.flatMap(({ runId }) => runId ?? []);
