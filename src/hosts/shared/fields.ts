// Hosts change their records without notice, so a field of an unexpected type reads as absent.
import { isObject } from '../../core/json.ts';

export type Fields = Record<string, unknown>;

export const asText = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const asFields = (value: unknown): Fields => (isObject(value) ? value : {});

/** The text of a message's content, which is a string or a list of blocks. */
export const joinText = (content: unknown): string =>
  asText(content) ??
  asList(content)
    .flatMap((block) => asText(asFields(block).text) ?? [])
    .join('\n');
