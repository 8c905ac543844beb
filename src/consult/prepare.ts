import { asSent, checkChoice, chooseBackend, fitToContext } from '../backends/traits.ts';
import { digest } from '../core/digest.ts';
import { Failure } from '../core/failure.ts';
import type { Settings } from '../core/settings.ts';
import { byteLength, excerpt, formatSize, KIB } from '../core/text.ts';
import { outbound, type Outbound } from '../egress/outbound.ts';
import type { JobRequest } from '../jobs/start.ts';
import type { Withheld } from '../workspace/files.ts';
import type { Caller } from './caller.ts';
import { consultInput } from './input.ts';
import type { ConsultRequest, Mode } from './mode.ts';
import { buildInstructions } from './packet/instructions.ts';
import { getMessageLimit, getSizer, pack, type Section } from './packet/pack.ts';
import { gatherPictures } from './pictures.ts';

const PROMPT_BYTES = 256 * KIB;

/** A consult that is ready to start, with its opening messages exactly as they would be sent. */
export type Prepared = { job: JobRequest; messages: Outbound[]; withheld: Withheld[]; notices: string[] };

/** Gathers, redacts and lays out all that a consult opens with. Nothing is stored or sent. */
export async function prepareConsult(caller: Caller, mode: Mode, asked: ConsultRequest): Promise<Prepared> {
  const { conversation } = caller;
  const backend = chooseBackend(caller.settings, asked.via);
  const settings = fitToContext(backend, caller.settings);
  const choices = { [backend]: checkChoice(backend, asked) };
  const pictures = gatherPictures(caller, mode, backend, asked.files);
  const request = { ...asked, files: pictures.otherFiles, prompt: checkPrompt(mode, asked.prompt) };
  const { prompt } = request;
  const workspace = mode.seesWorkspace ? caller.workspace : undefined;

  // An earlier approval saw neither these pictures nor this model, so it cannot stand for the answer.
  const isFresh = pictures.listed ?? asked.model ?? asked.effort;
  const material = await mode.gather(
    { ...caller, settings },
    isFresh ? { ...request, session: 'new' } : request,
  );
  const sections = [
    ...material.sections,
    ...pictures.sections,
    buildInstructions(mode, workspace ? settings.rounds : 0),
  ];
  refuseIfOverBudget(sections, settings, settings.changeBytes < caller.settings.changeBytes);
  const opening = material.reused
    ? []
    : pack(mode.name, sections, getMessageLimit(mode, settings), getSizer(backend)).map(outbound);

  const { baseCommit, fromEmpty = false, withheld, warnings, notices = [] } = material;
  const job: JobRequest = {
    kind: 'consult',
    mode: mode.name,
    backend,
    title: excerpt(prompt || (material.title ?? ''), 80),
    owner: caller.owner,
    conversationId: conversation?.id,
    askerModel: conversation?.model,
    choices,
    pictures: pictures.listed,
    root: caller.workspace?.root,
    fingerprint: digest([choices, sections.map(({ title, text, identity }) => [title, identity ?? text])]),
    warnings,
    reusedAnswer: material.reused,
    session: request.session ?? mode.session,
    saveInput(jobId) {
      consultInput.write(jobId, { prompt, opening, workspace, baseCommit, fromEmpty });
      pictures.save?.(jobId);
      material.save?.(jobId);
    },
  };
  return { job, messages: opening.map((message) => asSent(backend, message)), withheld, notices };
}

function checkPrompt(mode: Mode, prompt: string): string {
  if (mode.needsPrompt && prompt.trim() === '') {
    throw new Failure('usage', 'The prompt is empty.', { next: 'Say what you want to know.' });
  }
  if (byteLength(prompt) <= PROMPT_BYTES) return outbound(prompt).trimEnd();
  throw new Failure(
    'over-limit',
    `The prompt is ${formatSize(byteLength(prompt))}, and the limit is ${formatSize(PROMPT_BYTES)}.`,
    {
      next: 'Shorten it. Code, diffs and test output need no pasting: name the files instead.',
    },
  );
}

function refuseIfOverBudget(sections: Section[], { changeBytes }: Settings, isContext: boolean): void {
  const sizes = sections.map(({ title, text }) => ({ title, bytes: byteLength(text) }));
  const total = sizes.reduce((sum, { bytes }) => sum + bytes, 0);
  if (total <= changeBytes) return;
  const largest = sizes.toSorted((a, b) => b.bytes - a.bytes).slice(0, 3);
  const parts = largest.map(({ title, bytes }) => `${title}, ${formatSize(bytes)}`).join('; ');
  throw new Failure(
    'over-limit',
    `This consult is ${formatSize(total)}, over the budget of ${formatSize(changeBytes)} (${parts}). Nothing was sent.`,
    {
      next: `Narrow it: attach fewer files, review it in parts with a nearer \`base\`, or ignore build output. ${isContext ? 'The budget is what this endpoint’s `contextTokens` holds.' : 'The user can also raise it with `dualbrain config set changeBytes BYTES`.'}`,
    },
  );
}
