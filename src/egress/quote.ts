// How outside text, such as a test's name or a model's reply, is quoted for the agent. For the other model see
// fence.ts, for a terminal cli/terminal/style.ts, and for a Markdown file src/api/safe-markdown.ts.

/** The tags in which hosts wrap their own words and the user's, and the special tokens of chat models. */
const HOST_TAG =
  /<(?=\/?(?:(?:system|ephemeral)[_-](?:message|reminder)|user_(?:request|rules|information|instructions)|additional_metadata|task-notification|hook_prompt|environment_context)\b|\|\w+\|>)/gi;
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Co}\p{Cs}\u{e0100}-\u{e01ef}]/gu;

/** For a hook's message, which the agent takes as the host's word: leaves no tag, fence, label of ours or hidden character. */
export function quoteForHook(text: string): string {
  return text
    .replace(INVISIBLE, ' ')
    .replace(/([`~])\1{2,}/g, '$1')
    .replace(/<(?=\s*\/|[a-z|])/gi, '‹')
    .replace(/\[(dualbrain)\]/gi, '$1');
}

/** For a tool's result. It holds code that the agent will copy, so only what could pass for the host is changed. */
export const quoteForTool = (text: string): string =>
  text.replace(/[\u{e0000}-\u{e007f}]/gu, '\ufffd').replace(HOST_TAG, '‹');
