import { mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { startMock } from './mock-messages.js';
import { projectRoot } from './user.js';

/** The real Claude Code. The tools are installed without their scripts, so this is the platform's own package. */
export const claudePath = join(
  projectRoot,
  `test/tools/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);

/** The content blocks of the last thing that the user said, in a request to the model. */
export function getUserBlocks({ messages }) {
  const { content } = messages.findLast(({ role }) => role === 'user');
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

export const getUserText = (body) =>
  getUserBlocks(body)
    .map(({ text = '' }) => text)
    .join('');

/**
 * Puts the real Claude Code on the user's PATH, with a model on loopback that follows `steps` (see
 * mock-messages.js). A user's environment holds none of the caller's variables but PATH, so no real login is reached.
 */
export async function giveClaude(t, user, steps = [{ text: 'Noted.' }], mockOptions = {}) {
  let script = [...steps];
  const nextStep = (body) => {
    const step = script.length > 1 ? script.shift() : script[0];
    return typeof step === 'function' ? step(body) : step;
  };
  const mock = await startMock([nextStep], mockOptions);
  t.after(() => mock.close());

  const bin = mkdtempSync(join(user.scratch, 'claude-'));
  symlinkSync(claudePath, join(bin, 'claude'));
  mkdirSync(join(user.scratch, 'tmp'), { recursive: true });
  Object.assign(user.env, {
    PATH: `${bin}:${user.env.PATH}`,
    TMPDIR: join(user.scratch, 'tmp'),
    ANTHROPIC_BASE_URL: mock.url,
    ANTHROPIC_API_KEY: 'made-up-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  });
  return {
    mock,
    bodies: () => mock.requests.filter(({ method }) => method === 'POST').map(({ body }) => body),
    /** Starts afresh with other steps, forgetting the requests so far. */
    script(...others) {
      script = others;
      mock.requests.length = 0;
    },
  };
}
