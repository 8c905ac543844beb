import { parseLeniently } from './lenient-json.ts';

/** `value` is undefined where the content is no JSON, or the tag is never closed. */
export type Tagged = { raw: string; value: unknown };

const MOST_CLOSINGS = 5;

/** Takes the requests for evidence out of a reply. One tag may hold a list of them. */
export function extractRequests(text: string): { requests: Tagged[]; prose: string } {
  const { found, rest } = extractTags(text, 'EVIDENCE_REQUEST');
  const requests = found.flatMap(({ raw, value }) => [value].flat().map((one) => ({ raw, value: one })));
  return { requests, prose: rest };
}

/** Takes every `<TAG>json</TAG>` out of a reply. A tag that is only named, in backticks, or quoted with `>`, stays. */
export function extractTags(text: string, tag: string): { found: Tagged[]; rest: string } {
  const name = tag.replace('_', '\\\\?_');
  const quotedLineOrOpening = new RegExp(`^ *>.*|(<${name}>)(?!\`(?!\`))`, 'gim');
  const closings = [...text.matchAll(new RegExp(`</${name}>`, 'gi'))];
  const found: Tagged[] = [];
  let rest = '';
  let from = 0;
  let next = 0;
  for (let open; (open = quotedLineOrOpening.exec(text));) {
    if (!open[1]) continue;
    const start = quotedLineOrOpening.lastIndex;
    while ((closings[next]?.index ?? Infinity) < start) next++;
    const { end, ...tagged } = readContent(text, start, closings.slice(next, next + MOST_CLOSINGS));
    found.push(tagged);
    rest += `${text.slice(from, open.index)}\0`;
    from = quotedLineOrOpening.lastIndex = end;
  }
  return { found, rest: dropWrapping(rest + text.slice(from)) };
}

/** The content can quote its own closing tag, so each is tried until one leaves valid JSON. */
function readContent(text: string, start: number, closings: RegExpExecArray[]): Tagged & { end: number } {
  let unreadable: (Tagged & { end: number }) | undefined;
  for (const { 0: closing, index } of closings) {
    const raw = text.slice(start, index);
    const candidate = { raw, value: parseLeniently(raw), end: index + closing.length };
    if (candidate.value !== undefined) return candidate;
    unreadable ??= candidate;
  }
  return unreadable ?? { raw: '', value: undefined, end: start };
}

/** Each tag was replaced by a NUL. Removes those, and any fence or bold that held only tags. */
function dropWrapping(text: string): string {
  return text.replace(/^ *(`{3,})[^\n\0`]*\s*(?:\0\s*)+\1 *$|\*\*\0\*\*|`\0`|\0/gm, '');
}
