// Antigravity's hook at the end of a turn.
import { antigravityHooks } from '../src/hosts/antigravity/hooks.ts';
import { endTurn } from './end-turn.ts';
import { runHook } from './run-hook.ts';

runHook(antigravityHooks, 'Stop', endTurn);
