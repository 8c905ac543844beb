import { isObject, parseObject } from '../../../core/json.ts';

export type Message = {
  id?: string;
  author?: { role?: string };
  recipient?: string;
  channel?: string | null;
  status?: string;
  end_turn?: boolean | null;
  content?: { content_type?: string; parts?: unknown[] };
  metadata?: {
    turn_exchange_id?: string;
    resolved_model_slug?: string;
    model_slug?: string;
    is_visually_hidden_from_conversation?: boolean;
    finish_details?: { type?: string };
    content_references?: { matched_text?: string; alt?: string | null }[];
    attachments?: unknown[];
  };
};

export const getText = ({ content }: Message): string =>
  (content?.parts ?? []).filter((part) => typeof part === 'string').join('');

/** The last message meant as the answer. Thoughts, commentary and tool calls finish too, but are not it. */
export function findFinal(messages: Message[]): Message | undefined {
  return messages.findLast(
    ({ author, recipient, channel, content, metadata }) =>
      author?.role === 'assistant' &&
      (recipient ?? 'all') === 'all' &&
      (channel ?? 'final') === 'final' &&
      content?.content_type === 'text' &&
      !metadata?.is_visually_hidden_from_conversation,
  );
}

/** How a final message ended the turn, if it did. */
export function getEnding({
  status,
  end_turn,
  metadata,
}: Message): 'complete' | 'cut-off' | 'stopped' | undefined {
  const reason = metadata?.finish_details?.type;
  if (reason === 'interrupted') return 'stopped';
  if (status !== 'finished_successfully') return undefined;
  if (reason === 'max_tokens') return 'cut-off';
  return end_turn === true ? 'complete' : undefined;
}

const MARKER = /\uE200([^\uE200\uE201]*)\uE201/g;
const WIDGET_PLACEHOLDER = '[A widget is shown here. Open the chat to see it.]';

/** A message's Markdown, with the page's private markers turned into the words, links and formulas that they show. */
export function getMarkdown(message: Message): string {
  const references = message.metadata?.content_references ?? [];
  const alts = new Map(references.map(({ matched_text, alt }) => [matched_text, alt]));
  return getText(message).replace(MARKER, (marker, inside: string) => {
    const [name, first = '', second = ''] = inside.split('\uE202');
    const alt = alts.get(marker);
    if (name === 'genui') return renderFormula(first) ?? (alt || WIDGET_PLACEHOLDER);
    if (alt) return alt;
    if (name === 'url') return /^https?:/.test(second) ? `[${first}](${second})` : first;
    return name === 'entity' ? getEntityName(first) : '';
  });
}

/** A formula comes only as a widget, under a versioned name such as `math_block_widget_always_prefetch_v2`. */
function renderFormula(json: string): string | undefined {
  const [name = '', widget] =
    Object.entries(parseObject(json) ?? {}).find(([key]) => key.startsWith('math')) ?? [];
  if (!isObject(widget) || typeof widget.content !== 'string') return undefined;
  const fence = name.includes('inline') ? '$' : '$$';
  return `${fence}${widget.content}${fence}`;
}

function getEntityName(json: string): string {
  try {
    // An entity is its kind, its name and a description.
    return (JSON.parse(json) as string[])[1] ?? json;
  } catch {
    return json;
  }
}
