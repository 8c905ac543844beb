import type { Protocol } from 'devtools-protocol';
import type { Client } from '../browser/devtools.ts';

export type Head = { status: number; challenged: boolean };

/** What to do with one response. `head` is called at once, and the others in the order of the events. */
export type Reader = {
  head?(head: Head): void;
  /** With this, a body that is no error is read as it arrives. */
  data?(bytes: Buffer): void;
  /** `body` is whatever did not go to `data`. */
  end(head: Head, body: string): void;
};

type ResponseRead = {
  reader: Reader;
  head: Head;
  undeclaredText: boolean;
  caughtUp: boolean;
  held: Buffer[];
};

/** Windows-1252's characters for the bytes 0x80 to 0x9F. The other bytes are their own code points. */
const HIGH_CONTROLS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';
const ERROR_BODY_MS = 500;

export function parseHead({ status, headers }: Protocol.Network.Response): Head {
  const isChallenge = ([name, value]: [string, string]): boolean =>
    name.toLowerCase() === 'cf-mitigated' && value === 'challenge';
  return { status, challenged: Object.entries(headers).some(isChallenge) };
}

/** Reads the bodies of a tab's responses. */
export class Responses {
  readonly #client: Client;
  readonly #afterStep: () => void;
  readonly #readings = new Map<string, ResponseRead>();
  #queue = Promise.resolve();

  constructor(client: Client, afterStep: () => void) {
    this.#client = client;
    this.#afterStep = afterStep;
    client.on('Network.responseReceived', (event) => this.#onHead(event));
    client.on('Network.dataReceived', ({ requestId, data }) => {
      if (data) this.inOrder(() => this.#onData(requestId, Buffer.from(data, 'base64')));
    });
    client.on('Network.loadingFinished', ({ requestId }) => this.inOrder(() => this.#onEnd(requestId)));
    client.on('Network.loadingFailed', ({ requestId }) => this.inOrder(() => this.#onEnd(requestId)));
  }

  /** Reading a body takes a round trip to Chrome, which later events must not overtake. */
  inOrder(step: () => void | Promise<void>): void {
    // A body that cannot be read is treated as a lost stream: the reply is then read from the chat's history.
    this.#queue = this.#queue
      .then(step)
      .catch(() => {})
      .then(this.#afterStep);
  }

  /** Call it as the request is made: a short reply is over before its response is announced. */
  read(requestId: string, reader: Reader): void {
    const reading: ResponseRead = {
      reader,
      head: { status: 0, challenged: false },
      undeclaredText: false,
      caughtUp: false,
      held: [],
    };
    this.#readings.set(requestId, reading);
    if (!reader.data) return;
    const tap = this.#client.send('Network.streamResourceContent', { requestId }).catch(() => undefined);
    this.inOrder(async () => {
      const tapped = await tap;
      // Too late to tap. Its end is not waited for, since the request that resumes it may be announced first.
      if (!tapped) return this.#readStored(requestId, reading);
      reading.caughtUp = true;
      if (tapped.bufferedData) this.#onData(requestId, Buffer.from(tapped.bufferedData, 'base64'));
    });
  }

  forgetAll(): void {
    this.#readings.clear();
  }

  #onHead({ requestId, response }: Protocol.Network.ResponseReceivedEvent): void {
    const reading = this.#readings.get(requestId);
    if (!reading) return;
    reading.head = parseHead(response);
    reading.undeclaredText = response.mimeType.startsWith('text/') && !response.charset;
    reading.reader.head?.(reading.head);
    // A page that has no use for an error's body never finishes the request.
    if (response.status >= 400)
      setTimeout(() => this.inOrder(() => this.#onEnd(requestId)), ERROR_BODY_MS).unref();
  }

  #onData(requestId: string, bytes: Buffer): void {
    const reading = this.#readings.get(requestId);
    if (reading?.reader.data && reading.head.status < 400) reading.reader.data(bytes);
    else reading?.held.push(bytes);
  }

  /** Chrome stores a body only once it is whole. */
  async #readStored(requestId: string, reading: ResponseRead): Promise<void> {
    const stored = await this.#client.send('Network.getResponseBody', { requestId }).catch(() => undefined);
    if (!stored) return;
    reading.caughtUp = true;
    this.#onData(requestId, toBytes(stored, reading.undeclaredText));
  }

  async #onEnd(requestId: string): Promise<void> {
    const reading = this.#readings.get(requestId);
    if (!reading) return;
    if (!reading.caughtUp) await this.#readStored(requestId, reading);
    if (this.#readings.delete(requestId))
      reading.reader.end(reading.head, Buffer.concat(reading.held).toString());
  }
}

/** Chrome hands over text that declares no charset as if it were Windows-1252. */
export function toBytes(
  { body, base64Encoded }: Protocol.Network.GetResponseBodyResponse,
  undeclaredText: boolean,
): Buffer {
  if (base64Encoded) return Buffer.from(body, 'base64');
  if (!undeclaredText) return Buffer.from(body);
  const bytes = body.replace(/[\u0100-\uffff]/g, (character) => {
    const index = HIGH_CONTROLS.indexOf(character);
    return index < 0 ? character : String.fromCharCode(0x80 + index);
  });
  return /[\u0100-\uffff]/.test(bytes) ? Buffer.from(body) : Buffer.from(bytes, 'latin1');
}
