// A chat-completions server on loopback, for the failures that a real one does not produce on demand.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const getContentText = (content) =>
  typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('');

export const toEvent = (value) => `data: ${JSON.stringify(value)}\n\n`;

/**
 * `server.reply(body, response)` plays the model. It returns the answer, or `{ text, finish, promptTokens }` to
 * change how the stream ends, or `{ status, headers, error }`. If it returns nothing, it has responded by itself.
 */
export async function startEndpoint(t) {
  const endpoint = { requests: [], reply: async () => 'Hello.', models: [{ id: 'tide-7b' }] };
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    endpoint.requests.push({ path: request.url, headers: request.headers, body });
    if (request.url === '/v1/models') return response.end(JSON.stringify({ data: endpoint.models }));
    if (!request.url.startsWith('/v1/chat/completions') || !body) return response.writeHead(404).end();
    const reply = await endpoint.reply(body, response);
    if (reply?.status)
      return response.writeHead(reply.status, reply.headers).end(JSON.stringify({ error: reply.error }));
    return reply === undefined || stream(response, body, typeof reply === 'string' ? { text: reply } : reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return Object.assign(endpoint, { settings: { url, model: 'tide-7b' } });
}

function stream(response, { model, messages }, { text, finish = 'stop', promptTokens }) {
  const prompt = messages.map(({ content }) => getContentText(content)).join('');
  const usage = { prompt_tokens: promptTokens ?? Math.ceil(prompt.length / 4), completion_tokens: 5 };
  const choice = (delta, finish_reason = null) =>
    toEvent({ model, choices: [{ index: 0, delta, finish_reason }] });
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': keep-alive\n\n');
  response.write(choice({ role: 'assistant', content: null, reasoning_content: 'Hm.' }));
  for (const content of text.match(/[^]{1,7}/gu) ?? []) response.write(choice({ content }));
  response.end(`${choice({}, finish)}${toEvent({ model, choices: [], usage })}data: [DONE]\n\n`);
}
