// MCP over stdio, for a server that has only tools: JSON-RPC, one message a line. The SDK would build a schema for every message of the protocol
// and load a JSON Schema validator before it could answer, which takes longer than starting Node.
import { messageOf } from '../src/core/failure.ts';
import { isObject, parseObject } from '../src/core/json.ts';
import { manifest } from '../src/core/manifest.ts';

type Params = Record<string, unknown>;

/** `signal` is aborted when the client cancels the request. */
export type RequestHandler = (params: Params, signal: AbortSignal) => object | Promise<object>;

/** The revisions of MCP that open with `initialize`, newest first. They do not differ in what we use. */
const REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'];
const METHOD_NOT_FOUND = -32_601;
const INTERNAL_ERROR = -32_603;

const send = (message: object): void =>
  void process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

export const notify = (method: string, params: Params): void => send({ method, params });

type ToolServer = { instructions?: string; listings: object[]; callTool: RequestHandler };

/** Answers requests, several at a time, and exits when the client goes. */
export function serveOverStdio({ instructions, listings, callTool }: ToolServer): void {
  const initialize: RequestHandler = ({ protocolVersion }) => ({
    protocolVersion: REVISIONS.find((revision) => revision === protocolVersion) ?? REVISIONS[0],
    capabilities: { tools: {} },
    serverInfo: { name: manifest.name, version: manifest.version },
    instructions,
  });
  answerRequests(
    new Map<string, RequestHandler>([
      ['initialize', initialize],
      ['ping', () => ({})],
      ['tools/list', () => ({ tools: listings })],
      ['tools/call', callTool],
    ]),
  );
}

function answerRequests(handlers: Map<string, RequestHandler>): void {
  const pending = new Map<unknown, AbortController>();

  async function receive({ id, method, params }: Params): Promise<void> {
    const fields = isObject(params) ? params : {};
    if (method === 'notifications/cancelled') pending.get(fields.requestId)?.abort();
    // We send no request, so a message without a method is no answer to one. One without an id wants no answer.
    if (typeof method !== 'string' || (typeof id !== 'string' && typeof id !== 'number')) return;
    const handler = handlers.get(method);
    // Hosts open with `server/discover`, and fall back to `initialize` on this error.
    if (!handler) return send({ id, error: { code: METHOD_NOT_FOUND, message: 'Method not found' } });

    const request = new AbortController();
    pending.set(id, request);
    let response: object;
    try {
      response = { result: await handler(fields, request.signal) };
    } catch (error) {
      response = { error: { code: INTERNAL_ERROR, message: messageOf(error) } };
    }
    pending.delete(id);
    if (!request.signal.aborted) send({ id, ...response });
  }

  let partialLine = '';
  process.stdin.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? '';
    for (const line of lines) void receive(parseObject(line) ?? {});
  });
  // Jobs are on disk and their workers detached, so there is nothing to wind down.
  process.stdin.on('end', () => process.stdout.write('', () => process.exit(0)));
  process.stdout.on('error', () => process.exit(0));
}
