import { basename } from 'node:path';
import type { Backend, Reply, BackendTurn } from '../backend.ts';
import { copyToClipboard } from './clipboard.ts';
import { messagePath, writeMessage, readReply } from './paste-files.ts';

/** No automation: the user carries each message to a chat of their choice, and its reply back. */
export const manual: Backend = {
  async send(turn) {
    turn.claimSend();
    writeMessage(turn, turn.message);
    return awaitReply(turn, await copyToClipboard(turn.message));
  },

  // The clipboard is left alone, since by now it may hold the reply.
  collect(turn) {
    writeMessage(turn, turn.message);
    return awaitReply(turn, false);
  },

  check: async () => [{ name: 'Copy and paste', state: 'ok', detail: 'needs no set-up' }],
};

async function awaitReply(turn: BackendTurn, onClipboard: boolean): Promise<Reply> {
  if (readReply(turn) === undefined) {
    await turn.report({
      phase: 'waiting for a pasted reply',
      instruction: buildInstruction(turn, onClipboard),
      receipt: messagePath(turn),
    });
  }
  const text = await turn.op.until('a pasted reply', () => readReply(turn), {
    everyMs: 1_000,
    watching: turn.folder,
  });
  await turn.report({
    phase: 'reading the reply',
    warning: 'The reply was pasted in, so nothing shows which model wrote it or what that model was given.',
  });
  return { text, model: null };
}

function buildInstruction(turn: BackendTurn, onClipboard: boolean): string {
  const continues = turn.history().length > 0;
  const { model = 'any model', effort } = turn.choice;
  const newChat = `a new chat with ${model}${effort ? ` at effort ${effort}` : ''}`;
  const attach = turn.pictures.map(({ file }) => `attach ${file}, `).join('');
  return [
    `The ${continues ? 'next ' : ''}message is ${onClipboard ? 'on the clipboard and ' : ''}in ${messagePath(turn)}.`,
    `Paste it into ${continues ? 'the same chat as before' : newChat}, ${attach}copy the reply,`,
    `and run \`dualbrain answer ${basename(turn.folder)}\` in a terminal of your own (it also takes a file, or stdin).`,
  ].join(' ');
}
