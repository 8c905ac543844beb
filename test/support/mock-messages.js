// A loopback stand-in for the Anthropic Messages API, enough to drive `claude -p` offline.
//
//   const mock = await startMock([{ call: 'Bash', args: { command: 'ls' } }, { text: 'done' }]);
//   // ANTHROPIC_BASE_URL = mock.url; mock.requests holds every request; await mock.close()
//
// Each POST /v1/messages consumes one step; the last step repeats. A step is one of:
//   { text, stop? }                an assistant message; stop overrides the stop_reason
//   { call, args }                 a tool call (MCP tools go by their full mcp__ name)
//   { status, error, headers? }    an HTTP failure; error is { type, message }
//   (body) => step                 any of the above, chosen from the request; may be async
// A request for which `aside(body)` is true (a title, say) is answered "ok" and consumes nothing.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export async function startMock(steps, { aside = () => false } = {}) {
  const requests = [];
  let served = 0;

  const server = createServer(async (req, res) => {
    const body = await json(req).catch(() => undefined);
    const n = requests.push({ method: req.method, path: req.url, headers: req.headers, body });
    if (req.method !== 'POST' || req.url.split('?')[0] !== '/v1/messages') return res.writeHead(404).end();

    const next = aside(body) ? { text: 'ok' } : steps[Math.min(served++, steps.length - 1)];
    const step = typeof next === 'function' ? await next(body) : next;
    if (step.status) {
      res.writeHead(step.status, { 'content-type': 'application/json', ...step.headers });
      return res.end(JSON.stringify({ type: 'error', error: step.error }));
    }

    const send = (type, rest) => res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...rest })}\n\n`);
    const usage = { input_tokens: 10, output_tokens: 5 };
    const [block, delta] = step.call
      ? [
          { type: 'tool_use', id: `toolu_${n}`, name: step.call, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(step.args ?? {}) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: step.text },
        ];
    res.writeHead(200, { 'content-type': 'text/event-stream' });
    send('message_start', {
      message: { id: `msg_${n}`, type: 'message', role: 'assistant', model: body.model, content: [], usage },
    });
    send('content_block_start', { index: 0, content_block: block });
    send('content_block_delta', { index: 0, delta });
    send('content_block_stop', { index: 0 });
    send('message_delta', {
      delta: { stop_reason: step.stop ?? (step.call ? 'tool_use' : 'end_turn') },
      usage,
    });
    send('message_stop');
    res.end();
  });

  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
