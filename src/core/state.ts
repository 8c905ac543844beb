import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Failure, hasCode } from './failure.ts';
import { manifest } from './manifest.ts';

/** Everything that the state folder may hold. `uninstall --purge` removes these and nothing else. */
export const stateEntries = [
  'config.json',
  'workspaces.json',
  'bridge-token',
  'chrome',
  'conversations',
  'hooks',
  'jobs',
  'locks',
  'logs',
  'owners',
  'queue',
  'redaction',
  'workspaces',
] as const;

export const stateFolder = (): string => resolve(process.env.DUALBRAIN_HOME || join(homedir(), '.dualbrain'));

export function statePath(entry: (typeof stateEntries)[number], ...inside: string[]): string {
  return join(stateFolder(), entry, ...inside);
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Replaces a file atomically, so that a reader sees the old content or the new, never a part. */
export function writePrivate(path: string, content: string): void {
  makePrivateFolder(dirname(path));
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Creates or refreshes an empty file, whose name and time say all there is to say. */
export function touch(path: string): void {
  makePrivateFolder(dirname(path));
  writeFileSync(path, '', { mode: 0o600 });
}

export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}

export const readIfPresent = (path: string): string | undefined =>
  ifPresent(() => readFileSync(path, 'utf8'));

export const listNames = (folder: string): string[] => ifPresent(() => readdirSync(folder).sort()) ?? [];

export function writeState(path: string, value: object): void {
  writePrivate(path, JSON.stringify({ format: manifest.stateFormat, ...value }));
}

/** Reads what `writeState` wrote, or nothing if the file is absent. */
export function readState<T extends object>(path: string): T | undefined {
  const text = readIfPresent(path);
  if (text === undefined) return undefined;
  const { format, ...value } = parseObject(text) ?? {};
  if (format === manifest.stateFormat) return value as T;
  if (typeof format === 'number' && format > manifest.stateFormat) {
    throw new Failure('damaged-state', `${path} was written by a newer dualbrain.`, {
      next: 'Upgrade dualbrain.',
    });
  }
  throw new Failure('damaged-state', `${path} is damaged.`, { next: 'Move that file away, then try again.' });
}

/** Like `readState`, for a file that can be rebuilt: a damaged one counts as absent. */
export function readCache<T extends object>(path: string): T | undefined {
  try {
    return readState<T>(path);
  } catch (error) {
    if (hasCode(error, 'damaged-state')) return undefined;
    throw error;
  }
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
