import { configPath, readUserJson } from './config-file.ts';
import { Failure } from './failure.ts';
import { writePrivate } from './files.ts';
import { withLock } from './lock.ts';
import { settingsByVariable, settingsSchema, type Settings } from './settings-schema.ts';

export type { BackendName, Settings } from './settings-schema.ts';

type Environment = Record<string, string | undefined>;

/** Reads `config.json` afresh, then lets the environment win over it. */
export function loadSettings(environment: Environment = process.env): Settings {
  let settings = validate(readUserJson(configPath()), configPath());
  for (const [name, { setting, parse = String }] of Object.entries(settingsByVariable)) {
    const value = environment[name]?.trim();
    if (value) settings = validate(withValue(settings, setting.split('.'), parse(value)), `${name}=${value}`);
  }
  return settings;
}

/** The settings' variables that are set here, for a job to carry to whichever process resumes it. */
export function settingVariables(): Environment {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => name in settingsByVariable));
}

/** Changes some settings in the file, and keeps the rest as the user wrote them. */
export function saveSettings(change: (current: Settings) => Partial<Settings>): Promise<void> {
  return withLock('config', () => {
    const typed = readUserJson(configPath());
    const changed = { ...typed, ...change(validate(typed, configPath())) };
    writePrivate(configPath(), `${JSON.stringify(changed, null, 2)}\n`);
  });
}

function withValue(parent: unknown, [key = '', ...rest]: string[], value: unknown): object {
  const fields = parent as Record<string, unknown>;
  return { ...fields, [key]: rest.length > 0 ? withValue(fields[key], rest, value) : value };
}

function validate(candidate: unknown, source: string): Settings {
  const parsed = settingsSchema.safeParse(candidate);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new Failure('bad-config', `${source} cannot be used. ${problems.join('; ')}.`, {
    next: 'Correct or remove that setting; docs/reference.md lists them all.',
  });
}
