import type { Marker } from '../../verdict/facts.ts';

const WORDS = String.raw`\\?\[[ *_]*(APPROVED|CHANGES[ _]REQUESTED)[ *_]*\\?\]`;
const ON_ITS_OWN = new RegExp(
  String.raw`^ {0,3}(?:#+ )?[*_]*(?:(?:final )?verdict[*_]*:[ *_]*)?${WORDS}[*_.\s]*$`,
  'i',
);
const ANYWHERE = /\[([ *_]*(?:APPROVED|CHANGES[ _]REQUESTED|INCONCLUSIVE|STATUS: \w+)[ *_]*\\?)\]/g;
const FENCE = /^\s*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})(.*)/;

/** Takes the verdict lines out of a reply. One inside a code block or a quotation is no verdict. */
export function extractMarkers(text: string): { markers: Marker[]; rest: string } {
  const markers = new Set<Marker>();
  let openFence: string | undefined;
  let inQuoteTag = false;
  const kept = text.split('\n').filter((line) => {
    const [, bar, info = ''] = FENCE.exec(line) ?? [];
    if (bar && openFence === undefined) openFence = bar;
    else if (bar && openFence && bar.startsWith(openFence) && info.trim() === '') openFence = undefined;
    if (/^\s*<(blockquote|pre|code)\b/i.test(line)) inQuoteTag = true;
    if (/<\/(blockquote|pre|code)>/i.test(line)) inQuoteTag = false;

    const word = openFence === undefined && !inQuoteTag ? ON_ITS_OWN.exec(line)?.[1] : undefined;
    if (word) markers.add(/^approved/i.test(word) ? 'approved' : 'changes_requested');
    return !word;
  });
  return { markers: [...markers], rest: kept.join('\n') };
}

/** Rewrites what looks like one of our markers, so that a model's words cannot pass for our verdict. */
export const defuseMarkers = (text: string): string =>
  text.replace(ANYWHERE, (_, words: string) => `(${words.toLowerCase()})`);
