// Antigravity's hook before each model call.
import { antigravityHooks } from '../src/hosts/antigravity/hooks.ts';
import { giveNotices } from './give-notices.ts';
import { runHook } from './run-hook.ts';

runHook(antigravityHooks, 'PreInvocation', giveNotices);
