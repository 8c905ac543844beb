import type { Protocol } from 'devtools-protocol';
import { parseObject } from '../../../core/json.ts';
import type { Client } from '../browser/devtools.ts';
import { parseSiteError, type SiteError } from '../failures.ts';
import { TurnDecoder } from './decoder.ts';
import { parseHistory, type History } from './history.ts';
import type { Message } from './messages.ts';
import { parseHead, Responses, type Head, type Reader } from './responses.ts';

/** The page's POST of a message, which is the receipt for it. */
export type Post = {
  body?: { messages?: Message[]; model?: string; history_and_training_disabled?: boolean };
  /** The HTTP error that came in place of a stream. */
  refusal?: SiteError & Head;
  /** It has been compared with the message. */
  noted?: boolean;
};
type Allowance = {
  model_limits?: { resets_after?: string }[];
  blocked_features?: unknown[];
  default_model_slug?: string;
  intended_default_model_slug?: string;
};

const SEND = /^\/backend-api(\/f)?\/conversation$/;
const RESUME = /^\/backend-api(\/f)?\/conversation\/resume$/;
const INIT = '/backend-api/conversation/init';
const HISTORY = /^\/backend-api\/conversations?\/([^/]+)$/;

/** Listens to a tab's own requests. It makes none, and keeps no header, token or socket address. */
export class Traffic {
  decoder = new TurnDecoder();
  post: Post | undefined;
  /** The decoder began with our own POST, so all that it reads is ours. */
  ownStream = false;
  /** Our chat's latest history, or the status that came instead. */
  history: History | number | undefined;
  allowance: Allowance | undefined;
  /** The page itself came as a challenge. */
  challenged = false;
  /** When anything of our turn last arrived, be it only a ping. */
  heardAt = Date.now();

  readonly #client: Client;
  readonly #responses: Responses;
  readonly #streams = new Set<string>();
  #expectingPost = false;
  #wake = (): void => {};

  constructor(client: Client, tabId: string) {
    this.#client = client;
    this.#responses = new Responses(client, () => this.#wake());
    client.on('Network.requestWillBeSent', (event) => this.#onRequest(event));
    client.on('Network.responseReceived', ({ type, frameId, response }) => {
      if (type !== 'Document' || frameId !== tabId) return;
      this.challenged = parseHead(response).challenged;
      // Chrome reports no end for the streams of a page that is replaced.
      this.watch(this.decoder.conversationId);
    });
    client.on('Network.webSocketFrameReceived', ({ response }) =>
      this.#responses.inOrder(() => {
        if (this.decoder.feedFrame(response.payloadData)) this.heardAt = Date.now();
      }),
    );
  }

  /** A stream is open, or the socket has taken the turn over. */
  get delivering(): boolean {
    return this.#streams.size > 0 || this.decoder.handedOff;
  }

  /** How long it is since the turn last moved on. */
  get quietMs(): number {
    return Date.now() - this.decoder.eventAt;
  }

  /** Starts afresh on this chat, as a page does when it loads. */
  watch(conversationId: string | undefined): void {
    this.decoder = new TurnDecoder(conversationId);
    this.ownStream = false;
    this.history = undefined;
    this.heardAt = Date.now();
    this.#responses.forgetAll();
    this.#streams.clear();
  }

  /** Takes the next message that the page posts for ours. */
  expectPost(conversationId: string | undefined): void {
    this.decoder = new TurnDecoder(conversationId);
    this.history = undefined;
    this.#expectingPost = true;
  }

  /** Resolves when more has been read, or after `limitMs`. */
  change(limitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, limitMs);
      this.#wake = () => resolve(clearTimeout(timer));
    });
  }

  #onRequest({
    requestId,
    request: { url, method, postData },
  }: Protocol.Network.RequestWillBeSentEvent): void {
    const path = URL.canParse(url) ? new URL(url).pathname : '';
    const chat = this.decoder.conversationId;
    if (method === 'POST' && SEND.test(path) && this.#expectingPost) {
      this.#readPost(requestId, postData);
    } else if (RESUME.test(path)) {
      const resumed = parseObject(postData ?? '')?.conversation_id;
      // The chat's id may be in bytes that are still to be decoded, so it is compared late.
      this.#readStream(requestId, () => resumed !== undefined && resumed === this.decoder.conversationId);
    } else if (path === INIT) {
      this.#responses.read(requestId, { end: (_head, body) => (this.allowance = parseObject(body)) });
    } else if (method === 'GET' && chat && HISTORY.exec(path)?.[1] === chat) {
      this.#responses.read(requestId, { end: (head, body) => this.#noteHistory(head, body) });
    }
  }

  #noteHistory({ status }: Head, body: string): void {
    // The page gave up on the request.
    if (status < 400 && body === '') return;
    this.history = parseHistory(body) ?? status;
    this.heardAt = Date.now();
  }

  #readPost(requestId: string, inline: string | undefined): void {
    const post: Post = (this.post = {});
    this.#expectingPost = false;
    this.ownStream = true;
    this.heardAt = Date.now();
    this.#responses.inOrder(async () => {
      const body = inline ?? (await this.#client.send('Network.getRequestPostData', { requestId })).postData;
      post.body = parseObject(body) ?? {};
    });
    this.#readStream(requestId, () => true, {
      // The page may try again by itself, without reading the rest.
      head: ({ status }) => (this.#expectingPost = status >= 400),
      end: (head, body) => {
        if (head.status >= 400) post.refusal = { ...parseSiteError(body), ...head };
      },
    });
  }

  #readStream(requestId: string, isOurs: () => boolean, also?: Reader): void {
    let feed: ((bytes: Buffer) => void) | undefined;
    this.#responses.inOrder(() => {
      if (isOurs()) this.#streams.add(requestId);
    });
    this.#responses.read(requestId, {
      ...also,
      data: (bytes) => {
        if (!this.#streams.has(requestId)) return;
        (feed ??= this.decoder.openStream())(bytes);
        this.heardAt = Date.now();
      },
      end: (head, body) => {
        this.#streams.delete(requestId);
        also?.end(head, body);
      },
    });
  }
}
