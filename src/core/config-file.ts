import { readFileSync } from 'node:fs';
import { Failure, messageOf } from './failure.ts';
import { ifPresent } from './files.ts';
import { isObject } from './json.ts';
import { statePath } from './state.ts';

export const configPath = (): string => statePath('config.json');

/** A JSON object that the user typed, unchecked. An absent or empty file is an empty object. */
export function readUserJson(path: string): Record<string, unknown> {
  const bytes = ifPresent(() => readFileSync(path));
  try {
    const value: unknown = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes).trim() || '{}');
    if (isObject(value)) return value;
    throw new Error('It holds no object');
  } catch (error) {
    throw new Failure('bad-config', `${path} cannot be read: ${messageOf(error)}.`, {
      next: 'Save it as one JSON object in UTF-8, with straight double quotes and no comments or trailing commas.',
      cause: error,
    });
  }
}

/** The settings as typed, for hooks, which cannot afford the schema and must not fail. */
export function peekSettings(): Record<string, unknown> {
  try {
    return readUserJson(configPath());
  } catch {
    return {};
  }
}
