import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { Failure } from '../../core/failure.ts';
import type { Backend, BackendTurn, Picture, Reply } from '../backend.ts';
import { flattenChat } from '../flatten-chat.ts';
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
    const { prompt, pictures } = flattenChat(turn);
    refuseIfTooLong(prompt);
    const cwd = mkdtempSync(join(tmpdir(), 'dualbrain-codex-'));
    try {
      const { state, model, ...ending } = await runCodex(turn.op, turn.settings, {
        prompt,
        cwd,
        choice: turn.choice,
        pictures: copyPictures(pictures, cwd),
        confinement: PROMPT_ONLY,
        limit: { minutes: turn.settings.codex.minutes, setting: 'codex.minutes' },
        journal: journalPath(turn),
        claim: () => turn.claimSend(),
        report: (progress) => turn.report(progress),
      });
      if (ending.exitCode === 0 && hasAnswer(state)) return toReply(turn, state, model);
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

function refuseIfTooLong(prompt: string): void {
  if (prompt.length <= MOST_CHARACTERS) return;
  throw new Failure('too-long', `This chat is past the ${MOST_CHARACTERS} characters that Codex accepts.`, {
    next: 'Send less, or start a new chat.',
  });
}

/** Codex can read only its own folder, and tells the model each picture's path. So each gets a plain name there. */
function copyPictures(pictures: Picture[], folder: string): string[] {
  return pictures.map(({ file }, index) => {
    const name = `picture-${index + 1}${extname(file)}`;
    copyFileSync(file, join(folder, name));
    return name;
  });
}

const journalPath = ({ folder, index }: BackendTurn): string => join(folder, `codex-${index}.jsonl`);

function toReply({ settings, choice }: BackendTurn, { message, usage }: TurnState, model?: string): Reply {
  return { text: message, model: model ?? choice.model ?? settings.codex.model ?? null, usage };
}
