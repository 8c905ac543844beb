import type { WorkspaceRules } from '../core/settings-schema.ts';
import { formatList } from '../core/text.ts';
import type { Evidence } from '../evidence/run.ts';
import type { Marker } from '../review/reply/markers.ts';
import type { Finding } from '../review/findings/store.ts';
import { judgeRuns } from './runs.ts';

export type Verdict = 'approved' | 'changes_requested' | 'inconclusive';

/** All that a verdict depends on. Paths are relative to the workspace's root. */
export type Facts = {
  markers: Marker[];
  findingsReadable: boolean;
  openFindings: Pick<Finding, 'id' | 'severity' | 'verified' | 'file' | 'line'>[];
  evidence: Evidence[];
  rules: WorkspaceRules;
  changedFiles: string[];
  /** Why the reviewer did not see the whole change, each with its remedy. */
  unseen: string[];
  /** Files of the change that count as shown, though only their names were. */
  namedOnly: string[];
  changedSinceReview: string[];
};

export type Judgement = { verdict: Verdict; reasons: string[]; runs: string[]; flaky: string[] };

/** Joins a review to the test runs of the same tree. Any objection wins, and any doubt prevents an approval. */
export function decide(facts: Facts): Judgement {
  const tests = judgeRuns(facts.evidence, facts.changedFiles, facts.rules);
  const objections = [...reviewObjections(facts), ...tests.failures];
  const doubts = [...reviewDoubts(facts), ...tests.gaps];
  const { runs, flaky } = tests;
  if (objections.length > 0)
    return { verdict: 'changes_requested', reasons: [...objections, ...doubts], runs, flaky };
  if (doubts.length > 0) return { verdict: 'inconclusive', reasons: doubts, runs, flaky };
  const named =
    facts.namedOnly.length > 0
      ? [`the reviewer saw only the names of ${formatList(facts.namedOnly, 20)}`]
      : [];
  return {
    verdict: 'approved',
    reasons: ['the reviewer approved', ...tests.support, ...named, ...flaky],
    runs,
    flaky,
  };
}

function reviewObjections({ markers, openFindings }: Facts): string[] {
  const said =
    markers.length === 1 && markers[0] === 'changes_requested' ? ['the reviewer requested changes'] : [];
  const blocking = openFindings
    .filter(({ verified, severity }) => verified && severity !== 'minor')
    .map(
      ({ id, severity, file, line }) =>
        `fix ${id} and review again: a ${severity} finding is open at ${file}:${line}`,
    );
  return [...said, ...blocking];
}

function reviewDoubts({ markers, findingsReadable, unseen, changedSinceReview }: Facts): string[] {
  return [
    markers.length === 0 && 'ask for a new review: the reviewer gave no verdict',
    markers.length > 1 && 'ask for a new review: the reviewer gave both verdicts',
    !findingsReadable && 'ask for a new review: the reviewer’s findings could not be read',
    ...unseen,
    changedSinceReview.length > 0 &&
      `run the tests and ask for a new review: ${formatList(changedSinceReview)} changed after this one’s packet was built`,
  ].filter((doubt) => doubt !== false);
}
