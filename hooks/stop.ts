import { spawnWorker } from '../src/core/processes.ts';
import { antigravityHooks as hooks } from '../src/hosts/antigravity/hooks.ts';
import { isGateOn } from '../src/nudges/gate-state.ts';
import { runHook } from './run-hook.ts';

runHook(hooks, 'Stop', async (conversation, call) => {
  spawnWorker('capture', conversation.id);
  if (!isGateOn() || !call.isVoluntaryStop) return undefined;
  const { decideSendBack } = await import('../src/nudges/gate.ts');
  const reason = await decideSendBack(conversation, call);
  return reason === undefined ? undefined : hooks.formatSendBack(reason);
});
