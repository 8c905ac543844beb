// A model server for OpenViking to call. It embeds by words, and extracts a memory from each "Remember TOPIC: TEXT."
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const DIMENSION = 1_024;

/** Words with one meaning get one vector, so that a test can tell recall by meaning from recall by words. */
const SYNONYMS = { whitespace: 'tabs', nesting: 'indent', port: 'harbour' };

function embed(text) {
  const vector = Array.from({ length: DIMENSION }, () => 0.0001);
  for (const word of new Set(text.toLowerCase().match(/[a-z]{4,}/g))) {
    const hash = createHash('sha256').update(SYNONYMS[word] ?? word);
    vector[hash.digest().readUInt16BE() % DIMENSION] += 1;
  }
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

function complete({ messages }) {
  const prompt = JSON.stringify(messages);
  if (!prompt.includes('You are a memory extraction')) return 'A summary.';
  if (prompt.includes('Confuse the model')) return 'Not JSON.';
  // The extractor may file a memory under the peer or under the user. Here, "everywhere" asks for the second.
  const peer = /repo-[\w.-]*[\da-f]{16}/.exec(prompt)?.[0];
  const requests = [...prompt.matchAll(/Remember (everywhere )?(\w+): ([^.]+\.)/g)];
  const preferences = requests.map(([, everywhere, topic, content], index) => {
    return { page_id: 100 + index, user: 'dev', topic, content, peer_id: everywhere ? undefined : peer };
  });
  return JSON.stringify({ preferences });
}

export async function startModel(t) {
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return response.destroy();
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    const reply = request.url.endsWith('/embeddings')
      ? { data: [body.input].flat().map((text, index) => ({ index, embedding: embed(text) })) }
      : {
          choices: [
            { index: 0, finish_reason: 'stop', message: { role: 'assistant', content: complete(body) } },
          ],
        };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ ...reply, usage }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/v1`;
}
