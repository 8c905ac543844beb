import { asFailure } from '../core/failure.ts';
import { loadSettings } from '../core/settings.ts';
import { gatherEvidenceAndTree, type EvidenceAndTree } from '../evidence/gather.ts';
import { findConversation } from '../conversations/store.ts';
import { readJobInput } from '../jobs/input.ts';
import type { Job } from '../jobs/record.ts';
import type { ConsultInput } from '../consult/input.ts';
import { parseReply } from './reply/parse.ts';
import { rulesFor } from '../verdict/runs.ts';
import { decide, type Judgement } from '../verdict/decide.ts';
import { readFindingsOn, type Finding } from './findings/store.ts';

export type PublicFinding = Omit<Finding, 'branch' | 'raisedBy' | 'status'>;
export type Review = Judgement & { base?: string; folder?: string; findings: PublicFinding[] };

/** Lets one reading of a workspace's evidence serve a whole list of reviews. */
export type EvidenceCache = Map<string, Promise<EvidenceAndTree>>;

/** A finished review's verdict as of now: tests run since then count, and so do edits. */
export function judgeReview(job: Job, cache: EvidenceCache): Promise<Review> {
  return judge(job, cache).catch((error: unknown) => {
    const { message, next } = asFailure(error);
    return {
      verdict: 'inconclusive',
      reasons: [`the tree could not be checked: ${message} ${next}`],
      runs: [],
      flaky: [],
      findings: [],
    };
  });
}

async function judge(job: Job, cache: EvidenceCache): Promise<Review> {
  const { workspace, subject } = readJobInput<Required<ConsultInput>>(job.id);
  const { root, folder } = workspace;
  const settings = loadSettings({ ...job.variables, ...process.env });
  const conversation = job.conversationId === undefined ? undefined : findConversation(job.conversationId);
  const gathering = cache.get(root) ?? gatherEvidenceAndTree(root, settings, conversation);
  cache.set(root, gathering);
  const { evidence, tree, outputs } = await gathering;
  const changed = await tree.changesSince(subject.tree);

  const openFindings = readFindingsOn(root, subject.branch).filter(({ status }) => status === 'open');
  const { markers, findings } = parseReply(job.text);
  const judgement = decide({
    markers,
    findingsReadable: findings.readable,
    openFindings,
    evidence,
    rules: rulesFor(root, settings),
    changedFiles: subject.changedFiles,
    unseen: subject.unseen,
    namedOnly: subject.namedOnly,
    changedSinceReview: changed.filter((path) => !outputs.has(path)),
  });
  return { ...judgement, base: subject.base, folder, findings: openFindings.map(publicPart) };
}

function publicPart({ id, severity, file, line, quote, problem, fix, verified }: Finding): PublicFinding {
  return { id, severity, file, line, quote, problem, fix, verified };
}
