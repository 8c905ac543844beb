// Every hook of Claude Code and Codex: `hook.cjs HOST EVENT`. Their inputs and variables do not tell the two apart.
import { claudeHooks } from '../src/hosts/claude/hooks.ts';
import { codexHooks } from '../src/hosts/codex/hooks.ts';
import { endTurn } from './end-turn.ts';
import { giveNotices } from './give-notices.ts';
import { runHook } from './run-hook.ts';

const [host, event = ''] = process.argv.slice(2);

runHook(host === 'codex' ? codexHooks : claudeHooks, event, event === 'Stop' ? endTurn : giveNotices);
