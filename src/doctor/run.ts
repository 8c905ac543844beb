import { installFolder } from '../hosts/antigravity/install.ts';
import { checkPlugin } from '../hosts/antigravity/self-check.ts';
import { loadBackend } from '../backends/load.ts';
import { getTraits } from '../backends/traits.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { asFailure } from '../core/failure.ts';
import { Operation } from '../core/operation.ts';
import { backendNames } from '../core/settings-schema.ts';
import { loadSettings, type BackendName, type Settings } from '../core/settings.ts';
import { outbound } from '../egress/outbound.ts';
import { checkTranscripts } from '../hosts/antigravity/diagnose.ts';
import { checkLive } from './live.ts';
import { checkEnabled, checkGit, checkHookActivity, checkNode } from './machine.ts';
import { checkSettings } from './settings.ts';

const BACKEND_MS = 90_000;

/** All of `doctor`'s checks, redacted. One that breaks is reported, and the rest still run. */
export async function runDiagnoses(live: boolean): Promise<Diagnosis[]> {
  const groups = await Promise.all([
    attempt('Node', checkNode),
    attempt('git', checkGit),
    attempt('Install', () => checkPlugin(installFolder())),
    attempt('Plugin', checkEnabled),
    attempt('Hooks', checkHookActivity),
    attempt('Transcripts', checkTranscripts),
    attempt('Settings', () => checkBackends(loadSettings(), live)),
  ]);
  return groups.flat().map((check) => ({
    ...check,
    detail: outbound(check.detail),
    remedy: check.remedy && outbound(check.remedy),
  }));
}

async function attempt(
  name: string,
  probe: () => Diagnosis | Diagnosis[] | Promise<Diagnosis | Diagnosis[]>,
): Promise<Diagnosis[]> {
  try {
    return [await probe()].flat();
  } catch (error) {
    const { message, next } = asFailure(error);
    return [{ name, state: 'failed', detail: message, remedy: next }];
  }
}

async function checkBackends(settings: Settings, live: boolean): Promise<Diagnosis[]> {
  const groups = await Promise.all(
    backendNames.map((name) => attempt(name, () => checkBackend(name, settings, live))),
  );
  return [...checkSettings(settings), ...groups.flat()];
}

async function checkBackend(name: BackendName, settings: Settings, live: boolean): Promise<Diagnosis[]> {
  const enabled = settings.backends.includes(name);
  const checks = await (await loadBackend(name)).check(new Operation(BACKEND_MS), settings, live && enabled);
  const fault = checks.find((check) => check.state === 'failed');
  if (!enabled)
    return [{ name: `Back end ${name}`, state: 'note', detail: `not enabled; ${fault?.detail ?? 'ready'}` }];
  const tryOut = live && !fault && !getTraits(name).needsPerson;
  return [
    { name: `Back end ${name}`, state: 'ok', detail: 'enabled' },
    ...checks,
    ...(tryOut ? [await checkLive(name)] : []),
  ];
}
