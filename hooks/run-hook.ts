import { writeSync } from 'node:fs';
import { rememberConversation, type Conversation } from '../src/conversations/store.ts';
import { parseHookPayload, type HookPayload } from '../src/hosts/antigravity/hooks.ts';
import { isNestedRun } from '../src/core/recursion.ts';
import { parseObject, statePath, touch } from '../src/core/state.ts';

type Handler = (conversation: Conversation, payload: HookPayload) => Promise<object | undefined>;

const INPUT_MS = 500;
/** Below the timeouts in hooks.json. */
const DEADLINE_MS = { PreInvocation: 8_000, Stop: 25_000 };

/** Whatever the input and whatever fails, a hook prints one valid object and exits 0. */
export function runHook(event: keyof typeof DEADLINE_MS, handle: Handler): void {
  const finish = (output?: object): never => {
    writeSync(1, `${JSON.stringify(output ?? {})}\n`);
    process.exit(0);
  };
  setTimeout(finish, DEADLINE_MS[event]);
  process.on('uncaughtException', () => finish());
  readInput()
    .then((input) => {
      const payload = input && parseHookPayload(input);
      if (!payload || isNestedRun(payload.conversation.workspacePaths)) return undefined;
      touch(statePath('hooks', event));
      return handle(rememberConversation(payload.conversation), payload);
    })
    .then(finish, () => finish());
}

/** Some hosts leave stdin open, so the input ends where its JSON does, or after a silence. */
function readInput(): Promise<Record<string, unknown> | undefined> {
  return new Promise((resolve) => {
    let text = '';
    const silence = setTimeout(() => setImmediate(resolve, undefined), INPUT_MS);
    process.stdin
      .setEncoding('utf8')
      .on('data', (chunk: string) => {
        silence.refresh();
        text += chunk;
        const input = chunk.trimEnd().endsWith('}') ? parseObject(text.trim()) : undefined;
        if (input) resolve(input);
      })
      .on('end', () => resolve(undefined));
  });
}
