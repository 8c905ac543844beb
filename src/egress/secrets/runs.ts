import type { Span } from './secret.ts';

/** Makes a search for long stretches of some ASCII characters, which is several times faster than a pattern. */
export function makeRunFinder(character: RegExp, shortest: number): (text: string) => Span[] {
  const alphabet = Uint8Array.from({ length: 128 }, (_, code) =>
    Number(character.test(String.fromCharCode(code))),
  );
  const has = (code: number): boolean => code < 128 && alphabet[code] === 1;
  return (text) => {
    const runs: Span[] = [];
    // Every run covers one probe, so most of the text is never read.
    for (let end = shortest - 1; end < text.length; end += shortest) {
      if (!has(text.charCodeAt(end))) continue;
      let start = end;
      while (start > 0 && has(text.charCodeAt(start - 1))) start--;
      while (end < text.length && has(text.charCodeAt(end))) end++;
      if (end - start >= shortest) runs.push({ start, end });
    }
    return runs;
  };
}
