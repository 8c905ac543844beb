// Finds a reviewer's verdict. A missed verdict costs one more question, but a wrong one can approve a defect,
// so an approval inside a sentence is read only where the sentence is plainly affirmative.
import type { Marker } from '../../verdict/facts.ts';

const WORDS = String.raw`(APPROVED?|CHANGES[ _]REQUESTED|REQUEST[ _]CHANGES|CANNOT[ _]REVIEW)`;
const BRACKETED = String.raw`\\?[[【][ *_]*${WORDS}[ *_]*\\?[\]】]`;
const DECORATION = String.raw`(?:[ *_✅✔❌⛔]|\uFE0F){0,12}`;
const LABEL = String.raw`(?:(?:final|overall|my|review) )?(?:verdict|decision|conclusion)`;
const START = `^(?:#+ )?${DECORATION}`;
const END = String.raw`${DECORATION}(?:[.!。]${DECORATION})?$`;

const ON_ITS_OWN = new RegExp(`${START}${BRACKETED}${END}`, 'i');
const LABELLED = new RegExp(
  `${START}${LABEL}[*_ ]*[:：—–-]${DECORATION}(?:${BRACKETED}|${WORDS})${END}`,
  'i',
);
const BARE = new RegExp(`${START}${WORDS}${END}`, 'i');
const HEADING = new RegExp(`${START}${LABEL}[*_:]*$`, 'i');
const ENDS_LINE = new RegExp(`${BRACKETED}${END}`, 'i');
const STARTS_LINE = new RegExp(String.raw`${START}${BRACKETED}[*_]*(?:[.:]| [—–-])? (?=\S)`, 'i');

const NO_DEFECTS =
  /\b(?:no|nothing|(?:not|\w+n[’']t) (?:find|see) any) (?:\w+ ){0,3}?(?:issues?|defects?|problems?|findings?|bugs?|wrong|remains?)\b/gi;
const DENIAL_OR_CONDITION =
  /n[’']t\b|[’'](?:d|ll)\b|\b(?:no|not|never|cannot|nor|neither|hardly|unable|without|than|instead|far|but|if|once|when|after|before|until|unless|provided|assuming|pending|otherwise|then|only|would|could|should|will|might|may|must|fix|wrong|premature|says?|said|claims?|claimed|wrote|writes|reads|prints?|asks?|asked|wants?|told|expects?|earlier|previous|example|marker)\b/i;
const AFFIRMATION =
  /\b(?:so|therefore|thus|hence|overall|verdict(?: is)?|(?:change|patch|this|it)(?: is|[’']s)(?: therefore)?|mark (?:it|this)(?: as)?)[ ,:*_]*$|\b(?:looks? (?:good|correct|fine|right)|is (?:correct|sound|fine)|all good|lgtm)\b/i;

const ANYWHERE =
  /\[([ *_]*(?:APPROVED|CHANGES[ _]REQUESTED|CANNOT[ _]REVIEW|INCONCLUSIVE|STATUS: \w+)[ *_]*\\?)\]/g;
const FENCE = /^\s*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})(.*)/;

/** Takes the verdicts out of a reply. One that is quoted, denied or conditional is no verdict. */
export function extractMarkers(text: string): { markers: Marker[]; rest: string } {
  const lines = text.split('\n');
  const own = blankQuotedLines(lines);
  const last = lines.findLastIndex((line) => line.trim() !== '');
  const first = lines.findIndex((line) => line.trim() !== '');
  const markers = new Set<Marker>();
  let previous = '';
  const kept = lines.filter((_, at) => {
    const line = own[at] ?? '';
    const mayBeBare = at === last || HEADING.test(previous);
    previous = line || previous;
    const alone = ON_ITS_OWN.exec(line) ?? LABELLED.exec(line) ?? (mayBeBare ? BARE.exec(line) : null);
    const marker = alone
      ? toMarker(alone)
      : ((at === last ? readSentenceEnd(line) : undefined) ??
        (at === last || at === first ? readSentenceStart(line) : undefined));
    if (marker) markers.add(marker);
    return !alone;
  });
  return { markers: [...markers], rest: kept.join('\n') };
}

/** The lines, trimmed, with those in a code block or a quotation made empty. */
function blankQuotedLines(lines: string[]): string[] {
  let openFence: string | undefined;
  let inQuoteTag = false;
  return lines.map((line) => {
    const [, bar, info = ''] = FENCE.exec(line) ?? [];
    if (bar && openFence === undefined) openFence = bar;
    else if (bar && openFence && bar.startsWith(openFence) && info.trim() === '') openFence = undefined;
    if (/^\s*<(blockquote|pre|code)\b/i.test(line)) inQuoteTag = true;
    if (/<\/(blockquote|pre|code)>/i.test(line)) inQuoteTag = false;
    const isQuoted = openFence !== undefined || inQuoteTag || /^(?: {4}|\t| *>)/.test(line);
    return isQuoted ? '' : line.trim();
  });
}

function toMarker([, words, otherWords]: RegExpExecArray): Marker {
  const stated = (words ?? otherWords ?? '').toLowerCase();
  if (stated.startsWith('approve')) return 'approved';
  return stated.startsWith('cannot') ? 'cannot_review' : 'changes_requested';
}

/** "It is sound. [APPROVED]", or "I found no defects, so [APPROVED]." */
function readSentenceEnd(line: string): Marker | undefined {
  const match = ENDS_LINE.exec(line);
  if (!match) return undefined;
  const before = line.slice(0, match.index);
  const isInQuotation = (before.match(/["“”`]/g) ?? []).length % 2 === 1;
  const sentence = before.split(/(?<!\.|\be\.g|\bi\.e)[.!][*_]* |[。！]/).at(-1) ?? '';
  return !isInQuotation && isAsserted(toMarker(match), sentence) ? toMarker(match) : undefined;
}

/** "[APPROVED] No defects found." */
function readSentenceStart(line: string): Marker | undefined {
  const match = STARTS_LINE.exec(line);
  return match && isAsserted(toMarker(match), line.slice(match[0].length)) ? toMarker(match) : undefined;
}

/** Denials in other languages are not recognised, so an approval needs words that affirm, not only none that deny. */
function isAsserted(marker: Marker, sentence: string): boolean {
  if (/^[\s*_]*$/.test(sentence)) return true;
  const rest = sentence.replace(NO_DEFECTS, '');
  if (DENIAL_OR_CONDITION.test(rest)) return false;
  return marker !== 'approved' || rest !== sentence || AFFIRMATION.test(sentence);
}

/** Rewrites what looks like one of our markers, so that a model's words cannot pass for our verdict. */
export const defuseMarkers = (text: string): string =>
  text.replace(ANYWHERE, (_, words: string) => `(${words.toLowerCase()})`);
