import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import test from 'node:test';
import fc from 'fast-check';
import { composerRewrite } from '../../../src/backends/chatgpt/rewrite.ts';
import { TurnDecoder } from '../../../src/backends/chatgpt/wire/decoder.ts';
import { Slots } from '../../../src/backends/chatgpt/wire/deltas.ts';
import { parseHistory, findTurn } from '../../../src/backends/chatgpt/wire/history.ts';
import { getEnding, findFinal, getMarkdown, getText } from '../../../src/backends/chatgpt/wire/messages.ts';
import { toBytes } from '../../../src/backends/chatgpt/wire/responses.ts';
import { encode, Turn } from '../../support/site/turn.js';

const CHAT = randomUUID();
const SEEDED = { seed: 5, numRuns: 150 };
const pieces = fc.array(fc.string({ unit: 'binary' }), { minLength: 1 });
const cuts = fc.array(fc.nat());

async function eventsOf(script) {
  const turn = new Turn({
    question: { id: 'Q' },
    conversationId: CHAT,
    model: 'm',
    does: (name) => name === 'thinking',
  });
  await turn.play(() => script);
  return turn.events;
}

function chunks(whole, positions) {
  const edges = [0, ...positions.map((at) => at % (whole.length + 1)).sort((a, b) => a - b), whole.length];
  return edges.slice(1).map((end, index) => whole.slice(edges[index], end));
}

function feed(decoder, text, positions = []) {
  const sink = decoder.openStream();
  for (const chunk of chunks(Buffer.from(text), positions)) sink(chunk);
  return decoder;
}

function answerOf({ messages }) {
  const final = findFinal(messages);
  return final && getEnding(final) ? getText(final) : undefined;
}

const item = (topic_id, conversation_id, stream_item_id, encoded_item) => ({
  topic_id,
  payload: {
    type: 'conversation-turn-stream',
    payload: { type: 'stream-item', conversation_id, stream_item_id, encoded_item },
  },
});

test('the answer is the same under any chunking, with pings and either line ending', () =>
  fc.assert(
    fc.asyncProperty(
      pieces,
      cuts,
      fc.constantFrom('\n', '\r\n', ' \n'),
      async (script, positions, ending) => {
        const stream = (await eventsOf(script)).join(': ping\n\n').replace(/(?<=.)\n/g, ending);
        const decoder = feed(new TurnDecoder(), stream, positions);
        assert.deepEqual(
          [answerOf(decoder), decoder.conversationId, decoder.over],
          [script.join(''), CHAT, true],
        );
      },
    ),
    SEEDED,
  ));

test('a stream that breaks at any byte gives the whole answer or none, and resumes to the whole', () =>
  fc.assert(
    fc.asyncProperty(pieces, fc.nat(), cuts, async (script, at, positions) => {
      const events = await eventsOf(script);
      const decoder = new TurnDecoder();
      decoder.openStream()(chunks(Buffer.from(events.join('')), [at])[0]);
      assert.ok([undefined, script.join('')].includes(answerOf(decoder)));
      assert.equal(
        answerOf(feed(decoder, events.slice(decoder.events).join(''), positions)),
        script.join(''),
      );
    }),
    SEEDED,
  ));

test('a stream that is joined at any event gives the whole answer or none', () =>
  fc.assert(
    fc.asyncProperty(pieces, fc.nat(), async (script, at) => {
      const events = await eventsOf(script);
      const decoder = feed(new TurnDecoder(CHAT), events.slice(at % events.length).join(''));
      assert.ok([undefined, script.join('')].includes(answerOf(decoder)));
    }),
    SEEDED,
  ));

test('socket frames give the answer however they are cut, repeated, early or mixed with others', () =>
  fc.assert(
    fc.asyncProperty(pieces, cuts, fc.nat(), async (script, positions, at) => {
      const items = chunks((await eventsOf(script)).join(''), positions).map((text, index) =>
        item('T', CHAT, `i${index}`, text),
      );
      const noise = encode({ v: 'wrong' }, 'delta');
      const strangers = [item('U', randomUUID(), 'x', noise), item('earlier-turn', CHAT, 'y', noise)];
      const decoder = new TurnDecoder();
      const early = items.slice(0, at % items.length);
      decoder.feedFrame(JSON.stringify([...strangers, { type: 'reply', reply: { catchups: early } }]));
      feed(
        decoder,
        `${encode({ type: 'stream_handoff', conversation_id: CHAT, options: [{ topic_id: 'T' }] })}data: [DONE]\n\n`,
      );
      assert.ok(early.length > 0 || !decoder.over);
      for (const one of items)
        for (const frame of [JSON.stringify([one, ...strangers, one]), 'pong', '{}'])
          decoder.feedFrame(frame);
      assert.equal(answerOf(decoder), script.join(''));
    }),
    SEEDED,
  ));

test('every operation of the encoding is applied, and a patch’s children carry nothing over', () => {
  const slots = new Slots();
  const deltas = [
    { v: { 'a/b': 'tide', list: [1, 3], meta: { x: 1 }, gone: true } },
    { p: '/a~1b', o: 'append', v: 'pool' },
    { v: 'side' },
    { o: 'truncate', v: 8 },
    {
      p: '/list',
      o: 'patch',
      v: [
        { p: '/1', o: 'add', v: 2 },
        { p: '', o: 'append', v: [4, 5] },
      ],
    },
    {
      v: [
        { p: '/0', o: 'remove' },
        { p: '', o: 'truncate', v: 3 },
      ],
    },
    { p: '/meta', o: 'append', v: { y: 2 } },
    { p: '/__proto__/polluted', o: 'add', v: true },
    { p: '/gone', o: 'remove' },
  ];
  assert.deepEqual(deltas.map((delta) => slots.apply(delta)).at(-1), {
    'a/b': 'tidepool',
    list: [2, 3, 4],
    meta: { x: 1, y: 2 },
  });
  assert.equal({}.polluted, undefined);
});

const said = (id, role, text, more) => ({
  id,
  author: { role },
  status: 'finished_successfully',
  end_turn: true,
  content: { content_type: 'text', parts: [text] },
  ...more,
});

test('only the last final message counts, whole or in deltas', () => {
  const messages = [
    said('1', 'assistant', 'An earlier final'),
    said('2', 'assistant', 'The answer'),
    said('3', 'assistant', 'A tool call', { recipient: 'web' }),
    said('4', 'assistant', 'Hidden', { metadata: { is_visually_hidden_from_conversation: true } }),
    said('5', 'assistant', 'Commentary', { channel: 'commentary' }),
    said('6', 'tool', 'A result'),
  ];
  assert.equal(
    answerOf(feed(new TurnDecoder(), messages.map((message) => encode({ message })).join(''))),
    'The answer',
  );
  assert.equal(getEnding(said('7', 'assistant', 'A preamble', { end_turn: false })), undefined);
});

test('citation markers become Markdown, and lose no words', () => {
  const marker = (...parts) => `\uE200${parts.join('\uE202')}\uE201`;
  const cited = marker('cite', 'turn0search1');
  const text = `${marker('entity', '["city","Brest","port"]')} has ${marker('url', 'tides', 'https://a.example/')}.${cited}${marker('cite', 'x')}`;
  const metadata = {
    content_references: [
      { matched_text: cited, alt: ' ([SHOM](https://b.example/))' },
      { matched_text: ' ', alt: '' },
    ],
  };
  assert.equal(
    getMarkdown(said('1', 'assistant', text, { metadata })),
    'Brest has [tides](https://a.example/). ([SHOM](https://b.example/))',
  );
});

test('a formula that comes as a widget is kept, and another widget leaves a placeholder', () => {
  const marker = (widget) => `\uE200genui\uE202${JSON.stringify(widget)}\uE201`;
  const formula = marker({ math_block_widget_always_prefetch_v2: { content: 'T(n) = 3n + 7' } });
  const text = `The cost is\n\n${formula}\n\nin the worst case.`;
  for (const content_references of [[], [{ matched_text: formula, alt: 'A formula' }]]) {
    assert.equal(
      getMarkdown(said('1', 'assistant', text, { metadata: { content_references } })),
      'The cost is\n\n$$T(n) = 3n + 7$$\n\nin the worst case.',
    );
  }
  assert.match(getMarkdown(said('1', 'assistant', marker({ chart: {} }))), /^\[A widget is shown here/);
});

test('in a history, a message has its own answer and never a neighbour’s', () => {
  const messages = [
    said('q1', 'user', 'Same'),
    said('a1', 'assistant', 'One'),
    said('q2', 'user', 'Same'),
    said('q3', 'user', 'Other'),
    said('a3', 'assistant', 'Three'),
  ];
  const history = parseHistory(JSON.stringify({ messages }));
  assert.deepEqual(findTurn(history, { messageId: 'q1' }).replies.map(getText), ['One']);
  assert.deepEqual(findTurn(history, { text: 'Same', after: 'q1' }), {
    question: messages[2],
    replies: [],
    isLast: false,
  });
  assert.equal(findTurn(history, { text: 'Same', after: 'q2' }), undefined);
});

test('a finished body that Chrome read as Windows-1252 gets its UTF-8 back', () => {
  const textIn = (body, undeclared) => toBytes({ body, base64Encoded: false }, undeclared).toString();
  assert.equal(textIn('a â€” æ½® ðŸŒŠ', true), 'a — 潮 🌊');
  assert.equal(textIn('a — 潮', true), 'a — 潮');
  assert.equal(textIn('â€”', false), 'â€”');
});

test('the rewrite leaves nothing that the composer alters, and can be applied twice', () => {
  const { note } = composerRewrite;
  const apply = (text) => composerRewrite.apply(text);
  const awkward = fc.string({
    unit: fc.constantFrom(':', '/', '\r', '\n', '\0', '\ud83c', '\udf0a', 'a', '[', ']'),
  });
  fc.assert(
    fc.property(awkward, (text) => {
      const once = apply(text);
      assert.ok(once.isWellFormed() && !['://', '\r', '\0'].some((bad) => once.includes(bad)));
      assert.equal(apply(`${once}\n\n${note}`), `${once}\n\n${note}`);
    }),
    SEEDED,
  );
  assert.equal(apply('🌊\u00a0\tx'), '🌊\u00a0\tx');
});
