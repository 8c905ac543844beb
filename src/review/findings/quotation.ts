// Finds a reviewer's quotation in code. Whitespace is ignored, since models reflow what they copy.

export type NumberedLine = { number: number; text: string };

/** What a packet or an editor puts before a line of code, and a model may copy with it. */
const MARGIN = /^ *(?:L?\d+(?: *[:|→] ?| [ +-]|\t|$)|[+-])/gm;
const ELLIPSIS = /(?:\/\/|\/\*|#)? *(?:\[(?:\.{3}|…)\]|\.{3}|…)(?: *\*\/)?/;

/** A quotation of this many characters, spaces aside, is unlikely to match by chance. */
const DISTINCT_LENGTH = 8;
/** The most characters that an ellipsis may stand for. */
const LONGEST_GAP = 3_000;

/** The numbers of the lines on which a quotation starts. It may run over several, and skip some with an ellipsis. */
export function findQuotation(
  quote: string,
  lines: NumberedLine[],
  asSent: (text: string) => string = (text) => text,
): number[] {
  const squeeze = (text: string): string => asSent(text).replace(/\s+/g, '');
  const code = lines.map(({ number, text }) => ({ number, text: squeeze(text) }));
  const unfenced = quote.replace(/^\s*```.*\n|\n```\s*$/g, '').replace(/^`([^`]*)`$/, '$1');
  const forms = [...new Set([quote, unfenced, unfenced.replace(MARGIN, '')])];
  // Three dots can be code, as in `f(...args)`, so each form is tried whole before it is split.
  for (const form of [...forms.map((whole) => [whole]), ...forms.map((whole) => whole.split(ELLIPSIS))]) {
    const pieces = form.map(squeeze).filter(Boolean);
    const found = findPieces(pieces, code);
    if (found.length > 0 && isDistinct(pieces, found, code)) return found;
  }
  return [];
}

/** `)` or `i` is in almost any file, so finding it shows nothing. A short quotation must be a line, or a unique phrase. */
function isDistinct(pieces: string[], found: number[], code: NumberedLine[]): boolean {
  return pieces.some((piece) => {
    if (!/[\p{L}\p{N}]/u.test(piece)) return false;
    if (piece.length >= DISTINCT_LENGTH || code.some(({ text }) => text === piece)) return true;
    return found.length === 1 && piece.length >= 3 && /\W/.test(piece);
  });
}

function findPieces([first, ...later]: string[], code: NumberedLine[]): number[] {
  if (first === undefined) return [];
  const whole = code.map(({ text }) => text).join('');
  const isFollowedByLater = (start: number): boolean => {
    let from = start + first.length;
    return later.every((piece) => {
      const gap = whole.slice(from, from + LONGEST_GAP + piece.length).indexOf(piece);
      from += gap + piece.length;
      return gap !== -1;
    });
  };
  const numbers: number[] = [];
  let at = whole.indexOf(first);
  let end = 0;
  for (const { number, text } of code) {
    end += text.length;
    if (at === -1 || at >= end) continue;
    if (isFollowedByLater(at)) numbers.push(number);
    at = whole.indexOf(first, end);
  }
  return numbers;
}
