import { gatherEvidence } from '../../evidence/gather.ts';
import { loadPolicy } from '../../workspace/policy/policy.ts';
import { requireWorkspace } from '../../workspace/roots.ts';
import { describeAttempts } from '../attempts.ts';
import type { Caller } from '../caller.ts';
import type { ConsultRequest } from '../request.ts';
import { changeAgainst } from '../../review/scope.ts';
import {
  gatherAttachments,
  buildChangeSection,
  buildEvidenceSection,
  buildLeftOutSection,
  listOmitted,
  type Material,
} from './material.ts';
import type { Section } from './pack.ts';

/** The material of every mode but a review. */
export async function gatherQuestion(caller: Caller, request: ConsultRequest): Promise<Material> {
  const question: Section = { title: 'Request', text: request.prompt };
  const wantsDiff = request.gitDiff || request.base !== undefined;
  if (request.mode === 'derive') {
    const ignored = wantsDiff || request.files.length > 0;
    return {
      sections: [question],
      withheld: [],
      warnings: ignored ? ['derive sends no code, so the files and diff were left out.'] : [],
    };
  }
  const [attached, change] = await Promise.all([
    gatherAttachments(caller, request.files),
    wantsDiff ? changeAgainst(requireWorkspace(caller), request.base) : undefined,
  ]);
  const failures = request.mode === 'diagnose' ? await latestFailures(caller, change?.baseCommit) : [];
  const withheld = [...attached.withheld, ...(change ? listOmitted(change) : [])];
  return {
    sections: [
      question,
      ...failures,
      ...attached.sections,
      ...(change ? [buildChangeSection(change, request)] : []),
      ...buildLeftOutSection(withheld),
    ],
    withheld,
    warnings: change?.warnings ?? [],
    baseCommit: change?.baseCommit,
  };
}

async function latestFailures(
  { workspace, settings, conversation }: Caller,
  base?: string,
): Promise<Section[]> {
  if (!workspace) return [];
  const evidence = await gatherEvidence(workspace.root, settings, conversation);
  const policy = loadPolicy(workspace, base);
  const attempts = describeAttempts(workspace, policy, evidence);
  return [
    buildEvidenceSection(policy, evidence),
    ...(attempts ? [{ title: 'The attempts so far', text: attempts, identity: '' }] : []),
  ];
}
