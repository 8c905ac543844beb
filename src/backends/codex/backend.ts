import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../../core/failure.ts';
import { outbound, type Outbound } from '../../egress/outbound.ts';
import type { Backend, Reply, BackendTurn } from '../backend.ts';
import type { Confinement } from './arguments.ts';
import { hasAnswer, type TurnState } from './events.ts';
import { explainCodexFailure, reachedNoModel } from './failures.ts';
import { checkCodex, requireReadLimits } from './install.ts';
import { readJournal, runCodex } from './run.ts';

const MOST_CHARACTERS = 1_048_576;

/** An empty folder and no shell: the model sees the prompt and nothing else. */
const PROMPT_ONLY: Confinement = {
  inside: { '.': 'read' },
  config: { 'features.shell_tool': false, project_doc_max_bytes: 0, include_environment_context: false },
};

export const codex: Backend = {
  async send(turn) {
    requireReadLimits();
    const prompt = buildPrompt(turn);
    const cwd = mkdtempSync(join(tmpdir(), 'dualbrain-codex-'));
    try {
      const { state, ...ending } = await runCodex(turn.op, turn.settings, {
        prompt,
        cwd,
        confinement: PROMPT_ONLY,
        limit: { minutes: turn.settings.codex.minutes, setting: 'codex.minutes' },
        journal: journalPath(turn),
        claim: () => turn.claimSend(),
        report: (progress) => turn.report(progress),
      });
      if (ending.exitCode === 0 && hasAnswer(state)) return toReply(turn, state);
      const failure = explainCodexFailure(state, ending);
      if (reachedNoModel(state, ending, failure)) turn.releaseSend();
      throw failure;
    } finally {
      rmSync(cwd, { recursive: true, force: true });
    }
  },

  async collect(turn) {
    const state = readJournal(journalPath(turn));
    if (hasAnswer(state)) return toReply(turn, state);
    throw new Failure('unsure-sent', 'Codex was stopped before it answered, and cannot resume that turn.', {
      next: 'Ask again if the answer is still wanted.',
    });
  },

  check: async (op, settings) => [await checkCodex(op, settings)],
};

/** An ephemeral run cannot be resumed, so a follow-up carries the chat so far. */
function buildPrompt(turn: BackendTurn): Outbound {
  const earlier = turn
    .history()
    .map(({ message, reply }) => `<user>\n${message}\n</user>\n<assistant>\n${reply}\n</assistant>\n`);
  const prompt =
    earlier.length === 0
      ? turn.message
      : outbound(
          `Our conversation so far:\n\n${earlier.join('')}\nContinue it by answering this message:\n\n${turn.message}`,
        );
  if (prompt.length <= MOST_CHARACTERS) return prompt;
  throw new Failure('too-long', `This chat is past the ${MOST_CHARACTERS} characters that Codex accepts.`, {
    next: 'Send less, or start a new chat.',
  });
}

const journalPath = ({ folder, index }: BackendTurn): string => join(folder, `codex-${index}.jsonl`);

function toReply({ settings }: BackendTurn, { message, usage }: TurnState): Reply {
  return { text: message, model: settings.codex.model ?? null, usage };
}
