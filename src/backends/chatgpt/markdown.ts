// @ts-expect-error The plugin ships no types.
import { gfm } from '@joplin/turndown-plugin-gfm';
import TurndownService from 'turndown';

export function toMarkdown(html: string): string {
  const converter = new TurndownService({
    headingStyle: 'atx',
    codeBlockStyle: 'fenced',
    bulletListMarker: '-',
    emDelimiter: '*',
  });
  // Escapes would spoil the verdict's brackets, the findings' JSON and every formula.
  converter.escape = (text) => text;
  return converter.use(gfm as TurndownService.Plugin).turndown(html);
}
