// A server counts its context in tokens, and we have no tokenizer for its model. So each estimate errs on its safe side.
import { byteLength } from '../../core/text.ts';

/** Code takes a token for every 3 to 4 bytes, and prose for every 4 to 5. */
const FEWEST_BYTES_PER_TOKEN = 3;
const MOST_BYTES_PER_TOKEN = 5;
const MOST_REPLY_TOKENS = 16_384;
/** No server has a context this small, so a shorter prompt is never truncated. */
export const SMALLEST_CONTEXT = 512;

/** How many bytes of chat fit in a context, with a quarter of a small one left for the reply. */
export function getContextBytes(contextTokens: number | undefined): number | undefined {
  if (contextTokens === undefined) return undefined;
  return Math.floor(contextTokens - Math.min(contextTokens / 4, MOST_REPLY_TOKENS)) * FEWEST_BYTES_PER_TOKEN;
}

/** Tokenizers first split text into words, numbers and runs of punctuation, and each then takes a token or more. */
const PIECE = /[^\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}+|[^\s\p{L}\p{N}]+/gu;

/** A number of tokens that any model needs for this text at the least. */
export function countFewestTokens(text: string): number {
  const pieces = text.match(PIECE)?.length ?? 0;
  return Math.floor(Math.min(pieces * 0.9, byteLength(text) / MOST_BYTES_PER_TOKEN));
}

/**
 * Whether a server's own count of the prompt shows that it dropped part of it. Some servers, such as Ollama, do that
 * with no error. The count is then too low for the text, or fills the context, whose size is usually a power of two.
 */
export function isTruncated(counted: number, fewest: number, contextTokens: number | undefined): boolean {
  if (fewest < SMALLEST_CONTEXT) return false;
  const isContextSize = (size: number): boolean =>
    size === contextTokens || (size >= 2048 && Number.isInteger(Math.log2(size)));
  return counted < fewest || isContextSize(counted) || isContextSize(counted + 1);
}
