import { makeRunFinder } from './runs.ts';
import { getTrailingSpan, matchAt, pattern, type Secret, type Span } from './secret.ts';
import { isRandom, isWordy } from './words.ts';

const label = 'private-key';

// With the first dashes spelled out, the search skips along four times as fast.
const ARMOUR = /-----? ?(BEGIN|END) ([A-Z\d ]{1,40}?) ?-{4,5}|Private-Lines: \d+/g;
/** Room for a line prefix between two lines of a key, and for the headers of an encrypted one before them. */
const LINE_GAP = 160;
const HEADER_GAP = 400;

/** What separates lines of a key: breaks, real or escaped, with quotes, signs and line numbers around them. */
const BREAK = /(?:\\{1,4}[rn]|[^A-Za-z\d/=]|\d{1,7}(?=[ :|\t-])){1,60}/;
const SHORT_LINE = pattern(
  'y',
  BREAK,
  /(?<![A-Za-z\d\\](?<!\\[rn]))([A-Za-z\d/][A-Za-z\d+/]{0,39}={0,2})(?=\\{1,4}[rn]|["'`]|[ \t]*(?:\r?\n|$)| ?-----END)/,
);
const BEFORE_END = /(?<=(?<![A-Za-z\d/\\])([A-Za-z\d/][A-Za-z\d+/]{1,39}={0,2})\r?\n[ \t\d:+-]{0,40})/y;
/** A key in one string, whatever its line breaks, slashes and plus signs were escaped as. */
const ONE_LINE =
  /(?:\\{1,4}[rn]|%0[AD]| ){0,4}([A-Za-z\d+/=% \\]{16,16384}?)(?=(?:\\{1,4}[rn]|%0[AD]| ){0,4}(?:-----END|$))/y;

interface Armour extends Span {
  begins: boolean;
  secret: boolean;
}

function armourIn(text: string): Armour[] {
  return Array.from(text.matchAll(ARMOUR), (match) => ({
    ...getTrailingSpan(match, match[0]),
    begins: match[1] !== 'END',
    secret: /PRIVATE|SECRET/.test(match[2] ?? 'PRIVATE'),
  }));
}

const base64Runs = makeRunFinder(/[A-Za-z\d+/]/, 40);

/** With its padding, and without a leading diff sign or the `n` of a `\n`. */
function trimmed(text: string, { start, end }: Span): Span {
  while (text[end] === '=') end++;
  if (text[start - 1] === '\\') start++;
  while (text[start] === '+') start++;
  return { start, end };
}

/** Runs of base64 that follow one another, line after line, with no armour or hunk header between them. */
function blocksIn(text: string): Span[][] {
  const blocks: Span[][] = [];
  let previous: Span | undefined;
  for (const run of base64Runs(text).map((found) => trimmed(text, found))) {
    const sample = text.slice(run.start, Math.min(run.end, run.start + 64));
    if (!/[A-Z]/.test(sample) || /^[\dA-F]+$/.test(sample) || isWordy(sample)) continue;
    const gap =
      previous && run.start - previous.end <= LINE_GAP ? text.slice(previous.end, run.start) : '----';
    if (/----|@@ -|\n.*\n.*\n/.test(gap)) blocks.push([run]);
    else blocks.at(-1)?.push(run);
    previous = run;
  }
  return blocks;
}

/** A key's structure, or its armour in a further layer of base64, as Kubernetes stores it. */
function startsLikeKey(text: string, { start }: Span): boolean {
  if (!'MLb'.includes(text[start] ?? '')) return false;
  const head = Buffer.from(text.slice(start, start + 56), 'base64');
  return (
    /^30(?:82....|81..|[2-7].)02010[01](?:30|02|04)/.test(head.toString('hex')) ||
    /^(?:-----BEGIN [A-Z ]*PRIVATE|openssh-key-v1)/.test(head.toString('latin1'))
  );
}

/** With no armour in sight, as in the middle of a hunk, lines as wide as PEM's or OpenSSH's may be a key's. */
function isWrappedLikeKey(text: string, block: Span[]): boolean {
  const isFull = ({ start, end }: Span): boolean =>
    [64, 70].includes(end - start + (text[start - 1] === '+' && (end - start) % 2 === 1 ? 1 : 0)) &&
    /^(?:\r?\n|$|(?:\\r)?\\n)/.test(text.slice(end, end + 4)) &&
    !/[=_.]|[A-Za-z]\w*(?:-|: ?)$/.test(text.slice(Math.max(0, start - 4), start));
  return block.filter(isFull).length >= 2;
}

function shortLineAfter(text: string, index: number, closed: boolean): Span[] {
  const match = matchAt(SHORT_LINE, text, index);
  const line = match?.[1];
  return line && (closed || line.endsWith('=') || isRandom(line, 8)) ? [getTrailingSpan(match, line)] : [];
}

/** A changed key shows its old and new lines in one block, and those are two secrets. */
function asSecrets(text: string, lines: Span[]): Secret[] {
  if (lines.length === 0) return [];
  const isRemoved = ({ start }: Span): boolean =>
    /(?<!-)-[ \t"']*\+*$/.test(text.slice(Math.max(0, start - 16), start));
  return [lines.filter(isRemoved), lines.filter((line) => !isRemoved(line))].flatMap((side) => {
    const whole = side.map(({ start, end }) => text.slice(start, end)).join('');
    return side.map(({ start, end }) => ({ label, start, end, whole }));
  });
}

/** The part of a key that touches its armour and is too short, or too escaped, to be found as a block. */
function besideArmour(text: string, armour: Armour): Secret[] {
  if (!armour.begins) {
    const line = matchAt(BEFORE_END, text, armour.start)?.[1];
    if (!line || !(line.endsWith('=') || isRandom(line, 4))) return [];
    const start = text.lastIndexOf(line, armour.start - line.length);
    return [{ label, start, end: start + line.length }];
  }
  const match = matchAt(ONE_LINE, text, armour.end);
  const body = match?.[1];
  if (!body || !isRandom(body.replaceAll(' ', ''), 16))
    return asSecrets(text, shortLineAfter(text, armour.end, false));
  return [{ label, ...getTrailingSpan(match, body), whole: body.replace(/\\{1,4}[rn]\+*|[\\ ]/g, '') }];
}

/** The lines of private keys, whole or in part. Armour, diff signs, quotes and line numbers stay. */
export function findPrivateKeys(text: string): Secret[] {
  const armours = armourIn(text);
  let next = 0;
  const inBlocks = blocksIn(text).flatMap((block) => {
    const [first, last] = [block[0], block.at(-1)];
    if (!first || !last) return [];
    while ((armours[next]?.start ?? Infinity) < first.start) next++;
    const [before, after] = [armours[next - 1], armours[next]];
    const opening =
      before?.begins &&
      first.start - before.end <= HEADER_GAP &&
      !text.slice(before.end, first.start).includes('@@ -')
        ? before
        : undefined;
    const closing = after && !after.begins && after.start - last.end <= LINE_GAP ? after : undefined;

    const armour = opening ?? closing;
    if (armour ? armour.secret || closing?.secret : isWrappedLikeKey(text, block)) {
      return asSecrets(text, [...block, ...shortLineAfter(text, last.end, closing !== undefined)]);
    }
    return armour ? [] : block.filter((run) => startsLikeKey(text, run)).map((run) => ({ label, ...run }));
  });
  return [
    ...inBlocks,
    ...armours.filter(({ secret }) => secret).flatMap((armour) => besideArmour(text, armour)),
  ];
}
