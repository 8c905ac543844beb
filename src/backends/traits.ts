import { configPath } from '../core/config-file.ts';
import { Failure } from '../core/failure.ts';
import { requireKnownDestination } from '../core/setting-problems.ts';
import type { BackendName, Settings } from '../core/settings.ts';
import { outbound, type Outbound } from '../egress/outbound.ts';
import type { Traits } from './backend.ts';
import { composerRewrite } from './chatgpt/rewrite.ts';

const traits: Record<BackendName, Traits> = {
  chatgpt: { concurrency: (settings) => settings.tabs, rewrite: composerRewrite },
  codex: { concurrency: () => 2 },
  // agy loads this plugin too. If our other guards against recursion fail, the inner job waits instead of running.
  agy: { concurrency: () => 1 },
  // The user may never paste a reply, and that must not hold up their other chats.
  manual: { concurrency: () => Infinity, needsPerson: true },
};

export const getTraits = (name: BackendName): Traits => traits[name];

/** The back end for a request. There is no fallback: the user chose who sees their code. */
export function chooseBackend(settings: Settings, requested?: string): BackendName {
  const wanted = requested ?? settings.via ?? settings.backends[0];
  requireKnownDestination(settings, wanted);
  const enabled = settings.backends.find((name) => name === wanted);
  if (enabled) return enabled;
  throw new Failure(
    'backend-disabled',
    settings.backends.length > 0
      ? `The back end "${wanted}" is not enabled. Enabled: ${settings.backends.join(', ')}.`
      : 'No back end is enabled.',
    { next: `The user can add chatgpt, codex, agy or manual to "backends" in ${configPath()}.` },
  );
}

/** A message exactly as this back end will be given it. */
export function asSent(name: BackendName, draft: string): Outbound {
  const message = outbound(draft);
  const { rewrite } = getTraits(name);
  const rewritten = rewrite?.apply(message) ?? message;
  return rewritten === message ? message : outbound(`${rewritten}\n\n${rewrite?.note}`);
}
