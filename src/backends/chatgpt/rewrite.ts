import type { Rewrite } from '../backend.ts';

/** Replaces what ChatGPT's composer would alter, so that the logged message is the one that the model gets. */
export const composerRewrite: Rewrite = {
  apply: (text) =>
    text
      // One bare URL makes the composer send the whole draft as escaped Markdown.
      .replaceAll('://', '[:]//')
      // The composer can hold no carriage return, NUL or half of a surrogate pair.
      .replaceAll('\r\n', '\n')
      .replaceAll('\r', '␍')
      .replaceAll('\0', '␀')
      .replace(/\p{Surrogate}/gu, '\uFFFD'),
  note:
    'To keep this message intact in transit, the colon of each URL is written `[:]`; read it as a plain colon. ' +
    'Any CRLF is written as a plain line break, a lone CR as ␍ and a NUL as ␀.',
};
