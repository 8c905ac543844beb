// A rename can repeat one substitution over hundreds of lines. One file shows it in full. In the others a line is
// left out only if the substitution turns its old text into exactly its new text, so every departure is shown.
import { plural } from '../../../core/text.ts';
import { renumberRows, type Row } from '../hunks.ts';
import type { Folded } from './file.ts';

/** Old names, each with the one that replaces it. A name is a word, or several with what joins them. */
type Substitution = Map<string, string>;
type Pair = [removed: Row, added: Row];

const LETTER = String.raw`[\p{L}\p{N}_]`;
const WORDS = new RegExp(`(${LETTER}+)`, 'u');
const NAME = /^[\p{L}_](?:[\p{L}\p{N}_./: -]{0,80}[\p{L}\p{N}_])?$/u;
/** Swapping one of these changes what code does, however often it is repeated. */
const KEYWORD =
  /\b(true|false|null|nil|none|undefined|and|or|not|if|while|break|continue|return|throw|await|public|private|protected|skip|only|todo|xit|xtest|xdescribe|fit|fdescribe)\b/i;
const FEWEST_FILES = 8;
const MOST_NAMES = 8;
const MOST_MISSED_SHOWN = 5;

/** For each file, its rows with the substitution folded, or nothing if it stays as it is. */
export function foldSubstitution(files: Row[][]): (Folded | undefined)[] {
  const pairs = files.map(pairRows);
  const substitution = findSubstitution(pairs);
  if (substitution.size === 0) return [];
  const names = [...substitution.keys()]
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replaceAll('.', '\\.'));
  const pattern = new RegExp(`(?<!${LETTER})(?:${names.join('|')})(?!${LETTER})`, 'gu');
  const apply = (text: string): string => text.replace(pattern, (name) => substitution.get(name) ?? name);
  const described = [...substitution].map(([from, to]) => `${from} → ${to}`).join(', ');

  const folded = files.map((rows, at) => foldPairs(rows, pairs[at] ?? [], apply, described));
  const example = folded.findIndex(Boolean);
  return example < 0 ? [] : folded.with(example, undefined);
}

/** Each removed line with the added line that replaces it, in runs that have as many of one as of the other. */
function pairRows(rows: Row[]): Pair[] {
  const runs = [
    ...rows
      .map(({ sign }) => sign)
      .join('')
      .matchAll(/(-+)(\+*)/g),
  ];
  return runs.flatMap(({ 1: minus = '', 2: plus = '', index }) =>
    minus.length === plus.length
      ? rows
          .slice(index, index + minus.length)
          .map((row, at) => [row, rows[index + minus.length + at]] as Pair)
      : [],
  );
}

function findSubstitution(files: Pair[][]): Substitution {
  const counts = new Map<string, number>();
  for (const pairs of files) {
    for (const swap of new Set(pairs.flatMap(listSwaps))) counts.set(swap, (counts.get(swap) ?? 0) + 1);
  }
  const substitution: Substitution = new Map();
  for (const [swap, count] of [...counts].sort(([, a], [, b]) => b - a)) {
    if (count < FEWEST_FILES || substitution.size === MOST_NAMES) break;
    const [from = '', to = ''] = swap.split('\n');
    const isRename = [from, to].every((name) => NAME.test(name) && !KEYWORD.test(name));
    if (isRename && !substitution.has(from)) substitution.set(from, to);
  }
  return substitution;
}

/** What differs between two lines: word by word if only words do, and otherwise as one stretch. */
function listSwaps([old, fresh]: Pair): string[] {
  const [before, after] = [old.text.split(WORDS), fresh.text.split(WORDS)];
  if (before.length === after.length && before.every((gap, at) => at % 2 === 1 || gap === after[at]))
    return before.flatMap((word, at) => (word === after[at] ? [] : `${word}\n${after[at]}`));
  const start = before.findIndex((piece, at) => piece !== after[at]);
  const sharedEnd = before.toReversed().findIndex((piece, at) => piece !== after.at(-1 - at));
  return [
    [before, after].map((pieces) => pieces.slice(start, pieces.length - sharedEnd).join('')).join('\n'),
  ];
}

function foldPairs(
  rows: Row[],
  pairs: Pair[],
  apply: (text: string) => string,
  described: string,
): Folded | undefined {
  // A masked value can change while its text does not.
  const follows = ([old, fresh]: Pair): boolean =>
    old.text !== fresh.text &&
    apply(old.text) === fresh.text &&
    old.note === fresh.note &&
    !fresh.text.includes('[REDACTED');
  const count = pairs.filter(follows).length;
  if (count === 0) return undefined;

  // A line that kept the old name is a departure too.
  const missed = rows.filter(({ sign, text }) => sign === ' ' && apply(text) !== text);
  const replacements = new Map<Row, Row[]>(
    missed.slice(0, MOST_MISSED_SHOWN).map((row) => [row, [{ ...row, isNotable: true }]]),
  );
  for (const pair of pairs)
    replacements.set(pair[0], follows(pair) ? [{ ...pair[1], sign: ' ' }] : pair).set(pair[1], []);
  const kept = missed.length > 0 ? `; ${plural(missed.length, 'line')} kept the old name` : '';
  return {
    rows: renumberRows(rows.flatMap((row) => replacements.get(row) ?? row)),
    notes: [`folded: ${plural(count, 'line')} changed only by ${described}${kept}`],
  };
}
