export interface Span {
  start: number;
  end: number;
}

export interface Secret extends Span {
  label: string;
  /** Set on each line of a secret that spans several, to the whole of it. */
  whole?: string;
}

/** Joins the parts of a long pattern, so that each can stand on its own line. */
export const pattern = (flags: string, ...parts: (RegExp | string)[]): RegExp =>
  new RegExp(parts.map((part) => (typeof part === 'string' ? part : part.source)).join(''), flags);

/** Plain text as a part of a pattern. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** A line break, with the indentation, diff sign or line number that follows it. */
export const NEXT_LINE = /[ \t]*\r?\n[ \t\d:+-]{0,80}(?<=[ \t])/;

/** Tries a sticky pattern at one place. */
export function matchAt(sticky: RegExp, text: string, index: number): RegExpExecArray | null {
  sticky.lastIndex = index;
  return sticky.exec(text);
}

/** The place of `value`, which is how `match` ends. */
export function getTrailingSpan(match: RegExpExecArray, value: string): Span {
  const end = match.index + match[0].length;
  return { start: end - value.length, end };
}
