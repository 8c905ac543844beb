import { spawnWorker } from '../src/core/processes.ts';
import { isVoluntaryStop, isGateOn } from '../src/nudges/gate-state.ts';
import { runHook } from './run-hook.ts';

runHook('Stop', async (conversation, payload) => {
  spawnWorker('capture', conversation.id);
  if (!isGateOn() || !isVoluntaryStop(payload)) return undefined;
  const { sendBack } = await import('../src/nudges/gate.ts');
  const reason = await sendBack(conversation, payload);
  return reason === undefined ? undefined : { decision: 'continue', reason };
});
