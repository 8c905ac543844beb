// The routes that the page calls. Those under /stand-in/ are its own plumbing, not ChatGPT's.
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { Marked } from 'marked';
import { encode, Turn } from './turn.js';

const UPLOAD_MS = 500;

const escape = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const drawCode = ({ text, lang }) =>
  `<div data-markdown-copy="code-block"><div data-markdown-copy="exclude">${lang}<button aria-label="Copy">⧉</button></div>` +
  `<div class="cm-content" data-language="${lang}">${text
    .split('\n')
    .map((line) => `<div class="cm-line">${escape(line)}</div>`)
    .join('')}</div></div>`;
const DIAGRAM = '<div data-chatgpt-mermaid-preview><svg><style>.node{fill:#eee}</style></svg></div>';

/** The shell keeps a formula's TeX only in an attribute. The classic layout keeps it in MathML. */
function drawFormula({ tex, isBlock }, classic) {
  const glyphs = `<span class="katex-html" aria-hidden="true">${escape(tex.replace(/\W/g, ''))}</span>`;
  const mathml = `<math><annotation encoding="application/x-tex">${escape(tex)}</annotation></math>`;
  const katex = `<span class="katex">${classic ? mathml : ''}${glyphs}</span>`;
  const shown = isBlock ? `<span class="katex-display">${katex}</span>` : katex;
  return classic ? shown : `<span data-math-source="${escape(tex)}">${shown}</span>`;
}

const createRenderer = (classic) =>
  new Marked({
    extensions: [
      {
        name: 'formula',
        level: 'inline',
        start: (source) => source.indexOf('$'),
        tokenizer(source) {
          const [raw, fence, tex] = /^(\$\$?)([^$]+)\1/.exec(source) ?? [];
          return raw && { type: 'formula', raw, tex, isBlock: fence === '$$' };
        },
        renderer: (token) => drawFormula(token, classic),
      },
    ],
    renderer: {
      html: ({ text }) => escape(text),
      code: (token) => (token.lang === 'mermaid' ? DIAGRAM : drawCode(token)),
      codespan: ({ text }) => !classic && `<span data-markdown-copy="inline-code">${escape(text)}</span>`,
    },
  });

function reply(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

// No charset is declared, which makes Chrome's own copy of the body unreadable as it stands.
const openStream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });

export function apiOf(site, announce) {
  const { turns } = site;
  const turnsOf = (id) => turns.filter((turn) => turn.conversationId === id);
  let tokenRenewed = false;

  function refusal() {
    if (site.signedOut) return [401, { detail: 'Unauthorized' }];
    if (site.does('expired-token') && (tokenRenewed = !tokenRenewed))
      return [401, { detail: { code: 'token_expired' } }];
    if (site.does('challenge-on-send')) return [403, {}, { 'cf-mitigated': 'challenge' }];
    if (site.does('usage-limit')) return [429, { detail: { code: 'model_cap_exceeded', clears_in: 7_200 } }];
    if (site.does('too-long')) return [413, { detail: { code: 'message_length_exceeds_limit' } }];
    return undefined;
  }

  function post(body, response) {
    const refused = refusal();
    if (refused) return reply(response, ...refused);
    const [question] = body.messages;
    const conversationId = body.conversation_id ?? randomUUID();
    const turn = new Turn({ question, conversationId, model: body.model, does: site.does });
    const message = { id: question.id, text: question.content.parts[0], conversationId };
    Object.assign(turn, { request: body, startedAt: performance.now() });
    turns.push(turn);
    site.messages.push(message);
    turn.once('over', () => setImmediate(() => announce(turn)));

    openStream(response);
    if (site.does('hand-off')) handOff(turn, response);
    else if (site.does('dropped-stream')) breakOff(turn, response);
    else
      turn.follow(
        0,
        (event) => response.write(event),
        () => response.end(),
      );
    return turn.play(() => site.reply(message));
  }

  function history(id, response, legacy) {
    site.historyReads++;
    if (site.does('history-locked')) return reply(response, 429, { detail: 'Too many requests' });
    const chat = turnsOf(id).filter(({ request }) => !request.history_and_training_disabled);
    if (chat.length === 0) return reply(response, 404, { detail: 'Not found' });
    const messages = (legacy ? chat : chat.slice(-10)).flatMap((turn) => turn.messages);
    const common = { current_node: messages.at(-1).id, async_status: chat.at(-1).over ? null : 5 };
    if (!legacy)
      return reply(response, 200, {
        ...common,
        messages,
        page_info: { has_previous_page: chat.length > 10 },
      });
    const nodes = messages.map((message, index) => [
      message.id,
      { message, parent: messages[index - 1]?.id ?? null },
    ]);
    return reply(response, 200, { ...common, mapping: Object.fromEntries(nodes.reverse()) });
  }

  function resume({ conversation_id, offset }, response) {
    if (site.does('no-resume')) return reply(response, 404, {});
    openStream(response);
    return turnsOf(conversation_id)
      .at(-1)
      .follow(
        offset,
        (event) => response.write(event),
        () => response.end(),
      );
  }

  function drawing(id) {
    const turn = turns.find(({ question }) => question.id === id);
    const final = turn.messages.findLast(({ channel }) => channel === 'final');
    const stopped = final?.metadata.finish_details?.type === 'interrupted';
    const state = turn.failed ? 'failed' : !final ? 'empty' : stopped ? 'cancelled' : 'complete';
    return {
      state,
      id: final?.id,
      model: turn.model.model_slug,
      html: createRenderer(site.does('classic')).parse(final?.content.parts[0].slice(0, 5_000) ?? ''),
    };
  }

  function stop(id) {
    const turn = turns.find(({ question }) => question.id === id);
    if (!turn || turn.over) return;
    site.stops.push(site.messages.find((message) => message.id === id));
    turn.stop();
  }

  return async (path, body, response) => {
    const [, plural, id] = /^\/backend-api\/conversation(s?)\/([0-9a-f-]{36})$/.exec(path) ?? [];
    if (id) return history(id, response, !plural);
    if (path === '/backend-api/f/conversation') return post(body, response);
    if (path === '/backend-api/f/conversation/resume') return resume(body, response);
    if (path === '/backend-api/conversation/init') {
      const limits = site.does('limit-before-send')
        ? [{ model_slug: 'gpt-6-thinking', resets_after: '2027-01-01T09:00:00Z' }]
        : [];
      return reply(response, 200, { model_limits: limits, blocked_features: [] });
    }
    if (path === '/stand-in/drawing') return reply(response, 200, drawing(body.id));
    if (path === '/stand-in/upload') await delay(UPLOAD_MS, site.uploads.push(body));
    if (path === '/stand-in/stop') stop(body.id);
    if (path === '/stand-in/misstep') site.missteps.push(body.what);
    if (path.endsWith('/prepare') && site.does('slow-prepare')) await site.prepared();
    return reply(response, 200, {});
  };
}

/** The response is left open, for the page to abort. */
function handOff({ conversationId, exchangeId, topic }, response) {
  const options = ['resume_sse_endpoint', 'subscribe_ws_topic'].map((type) => ({ type, topic_id: topic }));
  response.write(encode('v1', 'delta_encoding'));
  response.write(
    encode({
      type: 'stream_handoff',
      conversation_id: conversationId,
      turn_exchange_id: exchangeId,
      options,
    }),
  );
  response.write('data: [DONE]\n\n');
}

/** Breaks off halfway through the event after the first piece of text. */
function breakOff(turn, response) {
  let last = '';
  turn.on('event', (event) => {
    if (response.writableEnded) return;
    if (last.includes('"append"')) response.end(event.slice(0, event.length / 2));
    else response.write((last = event));
  });
}
