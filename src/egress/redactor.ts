import { stripVTControlCharacters } from 'node:util';
import { PLACEHOLDER, assignPlaceholders } from './placeholders.ts';
import { findAssignedSecrets } from './secrets/assignments.ts';
import { findEnvironmentSecrets } from './secrets/environment.ts';
import { findPlacedSecrets } from './secrets/places.ts';
import { findPrivateKeys } from './secrets/private-keys.ts';
import type { Secret } from './secrets/secret.ts';
import { findTokens } from './secrets/tokens.ts';

const WITHHELD_FILE = /\[DIFF FILTERED: [^\n]{1,1024}?\)\]/g;

/** A stray escape character goes too, or stripping one sequence could complete another. */
const stripColour = (text: string): string =>
  text.includes('\x1b') || text.includes('\x9b')
    ? stripVTControlCharacters(text).replaceAll('\x1b', '').replaceAll('\x9b', '')
    : text;

const sortByPosition = (secrets: Secret[]): Secret[] =>
  secrets.sort((a, b) => a.start - b.start || b.end - a.end);

/** Drops what touches one of our own markers. */
function dropOverlapping(marker: RegExp, text: string, secrets: Secret[]): Secret[] {
  if (secrets.length === 0) return secrets;
  const markers = text.matchAll(marker);
  let next = markers.next().value;
  return sortByPosition(secrets).filter(({ start, end }) => {
    while (next && next.index + next[0].length <= start) next = markers.next().value;
    return !next || next.index >= end;
  });
}

/** In order and apart. Where two rules find the same text, the earlier in this list gives the label. */
function locateSecrets(text: string): Secret[] {
  const found = [
    ...findPrivateKeys(text),
    ...findTokens(text),
    ...findEnvironmentSecrets(text),
    ...dropOverlapping(WITHHELD_FILE, text, [...findPlacedSecrets(text), ...findAssignedSecrets(text)]),
  ];
  const secrets: Secret[] = [];
  for (const secret of dropOverlapping(PLACEHOLDER, text, found)) {
    const last = secrets.at(-1);
    if (!last || secret.start >= last.end) secrets.push(secret);
    else if (secret.end > last.end) last.end = secret.end;
  }
  return secrets;
}

/** Strips ANSI codes and masks secrets, keeping every line where it was. Redacting twice changes nothing more. */
export function redact(coloured: string): string {
  const text = stripColour(coloured);
  const secrets = locateSecrets(text);
  if (secrets.length === 0) return text;

  const placeholders = assignPlaceholders(
    secrets.map(({ label, start, end, whole }) => ({ label, value: whole ?? text.slice(start, end) })),
  );
  let copied = 0;
  const pieces = secrets.map(({ start, end }, index) => {
    const [before, written] = [text.slice(copied, start), text.slice(start, end)];
    copied = end;
    const placeholder = placeholders[index] ?? '';
    return before + (written.includes('\n') ? written.replace(/[^\r\n]+/g, placeholder) : placeholder);
  });
  return pieces.join('') + text.slice(copied);
}

/** The secrets that `redact` would mask, each with the line, counted from 1, on which it starts. */
export function findSecrets(coloured: string): { label: string; line: number }[] {
  const text = stripColour(coloured);
  let line = 1;
  let counted = 0;
  let previous: string | undefined;
  return locateSecrets(text).flatMap(({ label, start, whole }) => {
    for (; counted < start; counted++) if (text[counted] === '\n') line++;
    const continued = label === 'private-key' && whole !== undefined && whole === previous;
    previous = whole;
    return continued ? [] : { label, line };
  });
}
