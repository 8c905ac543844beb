import { writeSync } from 'node:fs';
import type { Conversation } from '../src/conversations/conversation.ts';
import { rememberConversation } from '../src/conversations/store.ts';
import { touch } from '../src/core/files.ts';
import { parseObject } from '../src/core/json.ts';
import { isNestedRun } from '../src/core/recursion.ts';
import { statePath } from '../src/core/state.ts';
import type { HookCall, HostHooks } from '../src/hosts/host.ts';

type HookHandler = (conversation: Conversation, call: HookCall) => Promise<object | undefined>;

const INPUT_MS = 500;
/** Below the timeouts in hooks.json. */
const DEADLINE_MS = { PreInvocation: 8_000, Stop: 25_000 };

type HookEvent = keyof typeof DEADLINE_MS;

/** Whatever the input and whatever fails, a hook prints one valid object and exits 0. */
export function runHook(hooks: HostHooks, event: HookEvent, handle: HookHandler): void {
  const finish = (output?: object): never => {
    writeSync(1, `${JSON.stringify(output ?? {})}\n`);
    process.exit(0);
  };
  const fail = (error: unknown): void => void reportFault(event, error).then(() => finish());
  setTimeout(() => fail(new Error(`It took over ${DEADLINE_MS[event] / 1000} s.`)), DEADLINE_MS[event]);
  process.on('uncaughtException', fail);
  readInput()
    .then((input) => {
      const call = input && hooks.parseCall(input);
      if (!call || isNestedRun(call.conversation.workspacePaths)) return undefined;
      touch(statePath('hooks', event));
      return handle(rememberConversation(call.conversation), call);
    })
    .then(finish, fail);
}

/** Records a fault for `doctor`. It never rejects: the fault may be that the state folder cannot be written. */
export async function reportFault(event: HookEvent, error: unknown): Promise<void> {
  await import('../src/doctor/hook-faults.ts')
    .then(({ recordHookFault }) => recordHookFault(event, error))
    .catch(() => {});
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
