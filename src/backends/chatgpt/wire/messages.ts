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

/** A message's Markdown, with the page's private markers turned into the words and links that they show. */
export function getMarkdown(message: Message): string {
  const references = message.metadata?.content_references ?? [];
  const alts = new Map(references.map(({ matched_text, alt }) => [matched_text, alt]));
  return getText(message).replace(
    MARKER,
    (marker, inside: string) => alts.get(marker) || renderMarker(inside),
  );
}

function renderMarker(marker: string): string {
  const [name, first = '', second = ''] = marker.split('\uE202');
  if (name === 'url') return /^https?:/.test(second) ? `[${first}](${second})` : first;
  if (name !== 'entity') return '';
  try {
    // An entity is its kind, its name and a description.
    return (JSON.parse(first) as string[])[1] ?? first;
  } catch {
    return first;
  }
}
