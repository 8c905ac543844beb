import type { Caller } from '../consult/caller.ts';
import type { ConsultRequest, Material } from '../consult/mode.ts';
import type { Section } from '../consult/packet/pack.ts';
import {
  buildChangeSection,
  buildEvidenceSection,
  buildLeftOutSection,
  gatherAttachments,
  listOmitted,
} from '../consult/packet/sections.ts';
import type { BasedChange } from '../workspace/based-change.ts';
import type { Withheld } from '../workspace/files.ts';
import {
  buildAgentDocumentSections,
  buildFindingSections,
  buildRequestSection,
} from './context/background.ts';
import { buildContextSections } from './context/context.ts';
import { assessCoverage } from './coverage.ts';
import { listLiveFindings } from './findings/live.ts';
import { readFindings, type Finding } from './findings/store.ts';
import { writeReview, type Review } from './record.ts';
import { readSubject, type Subject } from './subject.ts';

/** What goes to the reviewer, before it is laid out in sections. */
type Contents = {
  /** The files that the reviewer is asked to judge. */
  sent: BasedChange;
  diff: Section & { paged: boolean };
  attached: Section[];
  withheld: Withheld[];
  findings: Finding[];
};

/** Reads the change and all that goes with it, and prepares the review's record. */
export async function gatherReview(caller: Caller, request: ConsultRequest): Promise<Material> {
  const subject = await readSubject(caller, request);
  const contents = await chooseContents(subject);
  const sections = await buildSections(subject, contents);
  const review = await buildRecord(subject, contents);
  const { base, baseCommit, warnings } = subject.change;
  return {
    sections,
    withheld: contents.withheld,
    warnings,
    baseCommit,
    fromEmpty: baseCommit === undefined,
    title: `against ${base}`,
    save: (jobId) => writeReview(jobId, review),
  };
}

async function chooseContents(subject: Subject): Promise<Contents> {
  const { caller, request, change: sent } = subject;
  const attachments = await gatherAttachments(caller, request.files);
  const findings = await gatherFindings(subject);
  return {
    sent,
    diff: buildChangeSection(sent, request),
    attached: attachments.sections,
    withheld: [...listOmitted(sent), ...attachments.withheld],
    findings,
  };
}

/** The findings that the reviewer must rule on, and the dismissed ones that it must not raise again. */
async function gatherFindings({ workspace, paths }: Subject): Promise<Finding[]> {
  const dismissed = readFindings(workspace.root).filter(({ status }) => status === 'dismissed');
  return [...(await listLiveFindings(workspace.root, paths)), ...dismissed];
}

async function buildSections(subject: Subject, contents: Contents): Promise<Section[]> {
  const { caller, request, workspace, turns, policy, evidence } = subject;
  const { conversation, settings } = caller;
  const shared = settings.shareConversation ? conversation : undefined;
  const sections = [
    ...(shared ? buildRequestSection(turns.map((turn) => turn.request)) : []),
    ...(conversation ? [] : buildPromptSection('What the user asked for', request.prompt)),
    contents.diff,
    ...contents.attached,
    buildEvidenceSection(policy, evidence),
    ...(conversation ? buildPromptSection('The agent’s claims, to be checked', request.prompt) : []),
    ...(shared ? buildAgentDocumentSections(shared) : []),

    ...buildFindingSections(contents.findings),
    ...buildLeftOutSection(contents.withheld, conversation && !shared ? [UNSHARED] : []),
  ];
  const source = { caller, workspace, policy, sent: contents.sent, isPaged: contents.diff.paged };
  return [...sections, ...(await buildContextSections(sections, source))];
}

const UNSHARED = 'The user’s words and the agent’s documents: not sent, because of a setting';

const buildPromptSection = (title: string, text: string): Section[] =>
  text.trim() ? [{ title, text, quoted: 'text' }] : [];

async function buildRecord(subject: Subject, { sent, diff, findings }: Contents): Promise<Review> {
  const { workspace, change, tree, paths: files } = subject;
  const patches = sent.files.map(({ path, oldPath, patch }) => ({ path, oldPath, patch }));
  return {
    workspace,
    change: { base: change.base, baseCommit: change.baseCommit, files, patches },
    tree: tree.snapshot,
    coverage: await assessCoverage(subject, diff.paged),
    carried: findings.filter(({ status }) => status === 'open').map(({ id }) => id),
    parts: [{ files }],
  };
}
