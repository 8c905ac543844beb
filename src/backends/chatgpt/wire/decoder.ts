import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { isObject, parseObject } from '../../../core/json.ts';
import type { SiteError } from '../failures.ts';
import { isDurableId } from '../urls.ts';
import { Slots } from './deltas.ts';
import type { Message } from './messages.ts';

type Envelope = { message?: Message; conversation_id?: string; error?: unknown; error_code?: string | null };
type StreamEvent = Envelope & {
  type?: string;
  options?: { topic_id?: string }[];
  metadata?: { model_slug?: string };
  active?: boolean;
};
type SocketPayload = {
  type?: string;
  conversation_id?: string;
  stream_item_id?: string;
  encoded_item?: string;
  current_message_id?: string;
};
type SocketEntry = {
  topic_id?: string;
  payload?: { type?: string; payload?: SocketPayload };
  reply?: { catchups?: SocketEntry[] };
};

/** Rebuilds one turn from what the page receives: its POST stream, a resumed stream, or socket frames. */
export class TurnDecoder {
  conversationId: string | undefined;
  error: SiteError | undefined;
  /** The model that the server's own metadata names. */
  model: string | undefined;
  underReview = false;
  /** The stream has said that nothing more is coming. That alone does not make an answer. */
  over = false;
  /** The last message of a turn in this chat, once the socket has announced its end. */
  announcedEnd: string | undefined;
  /** How many events have been read, and when the last was. Pings do not count. */
  events = 0;
  eventAt = Date.now();

  #slots = new Slots();
  readonly #messages = new Map<unknown, Message>();
  #topics: (string | undefined)[] | undefined;
  /** Frames can overtake the hand-off that says whose they are. */
  #early: SocketEntry[] = [];
  readonly #seenItems = new Set<string>();
  readonly #socketParser = createParser({ onEvent: (event) => this.#read(event, 'socket') });

  constructor(conversationId?: string) {
    this.conversationId = conversationId;
  }

  get messages(): Message[] {
    return [...this.#messages.values()];
  }

  get handedOff(): boolean {
    return this.#topics !== undefined;
  }

  /** Gives the sink for one HTTP stream. An event that the last one left unfinished is dropped. */
  openStream(): (bytes: Uint8Array) => void {
    const parser = createParser({ onEvent: (event) => this.#read(event, 'http') });
    const utf8 = new TextDecoder();
    // A hand-off offers both routes, and the page has taken this one.
    this.#topics = undefined;
    return (bytes) => parser.feed(utf8.decode(bytes, { stream: true }));
  }

  /** Reads a frame of the socket, which carries every chat of the account. Says whether it concerned ours. */
  feedFrame(frame: string): boolean {
    const { entries } = parseObject(`{"entries":${frame}}`) ?? {};
    if (!Array.isArray(entries)) return false;
    return (entries.filter(isObject) as SocketEntry[])
      .flatMap((entry) => entry.reply?.catchups ?? entry)
      .map((entry) => this.#readEntry(entry))
      .includes(true);
  }

  #readEntry(entry: SocketEntry): boolean {
    const { type, payload = {} } = entry.payload ?? {};
    const chat = payload.conversation_id;
    if (chat && this.conversationId && chat !== this.conversationId) return false;
    if (type === 'conversation-turn-complete' && chat && chat === this.conversationId) {
      this.announcedEnd = payload.current_message_id ?? '';
      return true;
    }
    if (type !== 'conversation-turn-stream') return false;
    if (!this.#topics) this.#early.push(entry);
    if (!this.#topics?.includes(entry.topic_id)) return false;

    const { stream_item_id: item, encoded_item: encoded } = payload;
    if (payload.type === 'done') this.over = true;
    if (encoded && !(item && this.#seenItems.has(item))) this.#socketParser.feed(encoded);
    if (item) this.#seenItems.add(item);
    return true;
  }

  #read({ event: name, data }: EventSourceMessage, transport: 'http' | 'socket'): void {
    const event = name?.trim();
    this.events++;
    this.eventAt = Date.now();
    if (event === 'delta_encoding') this.#slots = new Slots();
    if (data.trim() === '[DONE]' && (transport === 'socket' || !this.handedOff)) this.over = true;
    const value = parseObject(data);
    if (!value) return;
    const document = event === 'delta' ? this.#slots.apply(value) : value;
    if (isObject(document)) this.#note(document);
  }

  #note({ type, message, conversation_id, error, error_code, options, metadata, active }: StreamEvent): void {
    if (isDurableId(conversation_id)) this.conversationId = conversation_id;
    if (isObject(message)) this.#messages.set(message.id, message);
    if (error || error_code) {
      this.error = { code: error_code ?? undefined, message: typeof error === 'string' ? error : undefined };
    }
    if (type === 'server_ste_metadata') this.model = metadata?.model_slug;
    if (type === 'safety_review_update') this.underReview = active === true;
    if (type === 'message_stream_complete') this.over = true;
    if (type === 'stream_handoff') {
      this.#topics = options?.map((option) => option.topic_id) ?? [];
      for (const entry of this.#early.splice(0)) this.#readEntry(entry);
    }
  }
}
