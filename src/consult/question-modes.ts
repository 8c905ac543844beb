// The modes that put a question and return the answer as it is.
import { Failure } from '../core/failure.ts';
import { KIB } from '../core/text.ts';
import type { Mode } from './mode.ts';
import { extractRequests } from './protocol/tags.ts';

// Gathering needs git and the ledger, which a caller that only reads a result should not have to load.
const loadGatherers = (): Promise<typeof import('./packet/question.ts')> => import('./packet/question.ts');

export const askMode: Mode = {
  name: 'ask',
  task: `You are the independent second opinion for a coding agent or its developer. Answer the request above directly: the conclusion first, then the reasoning that supports it. Say where you disagree with the question's premises, and mark what you infer rather than know.`,
  needsPrompt: true,
  seesWorkspace: true,
  session: 'reuse',
  // Just under what ChatGPT's free plan takes in one message, so that a long question goes whole where it can.
  messageBytes: 128 * KIB,
  gather: async (caller, request) => (await loadGatherers()).gatherQuestion(caller, request),
  parseReply: extractRequests,
  async conclude(_job, reply) {
    if (this.parseReply(reply).prose.trim() !== '') return;
    throw new Failure('reply-failed', 'The model kept asking for evidence, and gave no answer.', {
      next: 'Ask again with the files that it needs attached.',
    });
  },
};

export const planMode: Mode = {
  ...askMode,
  name: 'plan',
  task: `You are the architect for a coding agent, which will carry out your plan and cannot ask you what you meant. Prefer the smallest design that fully meets the goal and fits the code shown. Answer under these headings:

1. **Rationale**: the approach, and the strongest alternative with why it loses.
2. **Actions**: ordered steps, each small enough to test, naming the files and functions it touches.
3. **Risks**: what could break, how it would show, and the assumptions to check first.
4. **Criteria**: observable checks, commands where possible, that prove the work is done.`,
};

export const deriveMode: Mode = {
  ...askMode,
  name: 'derive',
  task: `Derive the result that the request above asks for from first principles. No code is attached on purpose, so that an existing implementation cannot bias you. State the assumptions and notation, show each step that a careful reader would need, then give the result. Check it on a small case and at the boundaries, and end with its complexity or numerical pitfalls and a few input and output pairs that can serve as tests.`,
  seesWorkspace: false,
  async gather(_caller, { prompt, files, gitDiff, base }) {
    const askedForCode = gitDiff || base !== undefined || files.length > 0;
    const warnings = askedForCode ? ['derive sends no code, so the files and diff were left out.'] : [];
    return { sections: [{ title: 'Request', text: prompt }], withheld: [], warnings };
  },
  parseReply: (prose) => ({ requests: [], prose }),
};

export const diagnoseMode: Mode = {
  ...askMode,
  name: 'diagnose',
  task: `A coding agent is stuck on a failure. Its own theory may be what keeps it stuck, so reason from the recorded output and the code, not from its account. Give:

1. The most likely root cause, with the lines of evidence that point to it.
2. Rival causes that the evidence has not ruled out.
3. The cheapest experiment that tells them apart, and what each result would mean.
4. The smallest fix of the cause itself. Never propose weakening a test to make it pass.`,
  gather: async (caller, request) => (await loadGatherers()).gatherDiagnosis(caller, request),
};
