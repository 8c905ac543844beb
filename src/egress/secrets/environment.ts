import { parseSecretName } from './names.ts';
import type { Secret } from './secret.ts';
import { isGiven } from './values.ts';
import { isLocation } from './words.ts';

/** Masking a short or everyday value wherever it occurs would wreck the text and hide nothing. */
const isTrivial = (value: string): boolean =>
  value.length < (/^(?:[a-z]+|\d+)$/i.test(value) ? 8 : 6) || !isGiven(value) || isLocation(value);

/** A variable's value, and one way of writing it: as it is, or as JSON or a URL would hold it. */
type Spelling = { label: string; whole: string; form: string };

function listSpellings([name, value = '']: [string, string | undefined]): Spelling[] {
  const label = parseSecretName(name)?.label;
  const whole = value.trim();
  // Git passes the names of settings in GIT_CONFIG_KEY_0 and so on.
  if (!label || name.startsWith('GIT_CONFIG_') || isTrivial(whole)) return [];
  const forms = new Set([whole, JSON.stringify(whole).slice(1, -1), encodeURIComponent(whole)]);
  return [...forms].map((form) => ({ label, whole, form }));
}

let spellings: Spelling[] | undefined;

/** The values of this process's own secret-named variables, which are read once. */
export function findEnvironmentSecrets(text: string): Secret[] {
  spellings ??= Object.entries(process.env).flatMap(listSpellings);
  const secrets: Secret[] = [];
  for (const { label, whole, form } of spellings) {
    for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length)) {
      secrets.push({ label, start, end: start + form.length, whole });
    }
  }
  return secrets;
}
