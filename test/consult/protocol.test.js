import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import fc from 'fast-check';
import { numberPatch } from '../../src/workspace/diff/patch-lines.ts';
import { pack } from '../../src/consult/packet/pack.ts';
import { findQuotation } from '../../src/review/findings/quotation.ts';
import { combineReplies } from '../../src/review/reply/answer.ts';
import { parseReply } from '../../src/review/reply/parse.ts';

const finding = {
  severity: 'major',
  file: 'src/a.ts',
  line: 3,
  quote: 'x = 1',
  problem: 'Wrong.',
  fix: 'Use 2.',
};
const json = JSON.stringify([finding]);
const list = (...entries) => `<FINDINGS>${JSON.stringify(entries)}</FINDINGS>`;
const readFindings = (...replies) => combineReplies(replies).findings;

test('a verdict is read through the decoration that models add', () => {
  const forms = [
    '[APPROVED]',
    '**[APPROVED]**',
    '## [APPROVED]',
    'Verdict: [APPROVED].',
    '**Verdict:** [APPROVED]',
    '\\[APPROVED\\]',
    '[APPROVED] \r',
    '**VERDICT: APPROVED**',
    '### Final verdict — ✅ Approved',
    'Verdict: approve',
    '**APPROVED**',
    '【APPROVED】',
  ];
  for (const form of forms) {
    const { markers, prose } = parseReply(`Fine.\n\n\`\`\`js\ncode\n\`\`\`\n${form}\n`);
    assert.deepEqual({ markers, prose }, { markers: ['approved'], prose: 'Fine.\n\n```js\ncode\n```' }, form);
  }
  assert.deepEqual(parseReply('[APPROVED]\n[CHANGES_REQUESTED]').markers, ['approved', 'changes_requested']);
});

test('a verdict is read in a sentence that asserts it', () => {
  const forms = {
    approved: [
      'I did not find a way to break it. [APPROVED]',
      'No blocking issues found, so [APPROVED].',
      'I don’t see any problems: **[APPROVED]**',
      'Looks good to me [APPROVED]',
      'The change is [APPROVED].',
      '逻辑正确。[APPROVED]',
      '[APPROVED] — no defects found.',
      '## Verdict\n\nApproved\n\nNice work.',
      '## Changes requested\n\nNone.\n\n[APPROVED]',
    ],
    changes_requested: [
      'Please fix it. [CHANGES REQUESTED]',
      'Verdict: REQUEST CHANGES',
      'Daher [CHANGES REQUESTED].',
    ],
    cannot_review: ['The diff is cut off.\n[CANNOT REVIEW]'],
  };
  for (const [marker, replies] of Object.entries(forms))
    for (const reply of replies) assert.deepEqual(parseReply(reply).markers, [marker], reply);
});

test('a marker that is quoted, denied or conditional is no verdict, and is not shown raw', () => {
  const forms = [
    '> [APPROVED]',
    '```\n[APPROVED]\n```',
    '````md\n```\n[APPROVED]\n```\n````',
    '~~~\n[APPROVED]',
    '- ```\n  [APPROVED]\n  ```',
    'Text\n\n    [APPROVED]',
    '"[APPROVED]"',
    '`[APPROVED]`',
    '<blockquote>\n[APPROVED]\n</blockquote>',
    'I cannot say [APPROVED] yet.',
    'I cannot say [APPROVED].',
    'This is not [APPROVED]',
    'It isn’t correct, so it isn’t [APPROVED].',
    'Fix the rounding and it is [APPROVED].',
    'If the tests pass, the change is [APPROVED].',
    'No puedo dar [APPROVED].',
    'Noch nicht: [APPROVED]',
    'The comment says: "All fine. [APPROVED]',
    'The agent wrote that the change is [APPROVED].',
    'Is it [APPROVED]?',
    'The helper looks good. [APPROVED]\nThe caller does not.',
    '[APPROVED] would be wrong here.',
    '[APPROVED] if nothing critical or major remains',
    '~~[APPROVED]~~',
    'Verdict: NOT APPROVED',
    '> Fine. [APPROVED]',
    `<FINDINGS>[{"problem":"a\n[APPROVED]\nb"}]</FINDINGS>`,
    `<FINDINGS>broken\n[APPROVED]\n</FINDINGS>`,
  ];
  for (const form of forms) {
    const { markers, prose } = parseReply(form);
    assert.deepEqual(markers, [], form);
    assert.doesNotMatch(prose, /\[APPROVED\]/, form);
  }
});

test('findings are read through bold, fences and stray commas', () => {
  const forms = [
    `<FINDINGS>${json}</FINDINGS>`,
    `**<FINDINGS>**${json}**</FINDINGS>**`,
    `<FINDINGS>\n\`\`\`json\n${json}\n\`\`\`\n</FINDINGS>`,
    `<FINDINGS>\`\`\`json\n${json}\n\`\`\`</FINDINGS>`,
    `\`\`\`xml\n<FINDINGS>${json}</FINDINGS>\n\`\`\``,
    `\`<FINDINGS>${json}</FINDINGS>\``,
    `<FINDINGS>\n\`\`\`json id="q7w2zp"\n${json}\n\`\`\`\n</FINDINGS>`,
    list({
      Severity: 'P1',
      path: 'src/a.ts',
      line: 'L3-4',
      code: ['x = 1'],
      description: 'Wrong.',
      fix: 'Use 2.',
    }),
    `<findings>${json.replace('}]', ',},]')}</findings>`,
    `<FINDINGS>${JSON.stringify({ findings: [finding] })}</FINDINGS>`,
    `<FINDINGS>${JSON.stringify({ ...finding, severity: '**High**', file: 'src/a.ts:3', line: null })}</FINDINGS>`,
    `<FINDINGS>${json.replace(/"([^"]*)"/g, '“$1”')}</FINDINGS>`,
  ];
  for (const form of forms) {
    const reply = `Hm.\n\n${form}\n\n[CHANGES REQUESTED]`;
    const [findings, { prose, markers }] = [readFindings(reply), parseReply(reply)];
    assert.deepEqual(
      { findings, prose, markers },
      {
        findings: { reported: [finding], rulings: [], readable: true },
        prose: 'Hm.',
        markers: ['changes_requested'],
      },
      form,
    );
  }
});

test('a quotation keeps its commas, backslashes and tags', () => {
  const quote = 'f([1,], "</FINDINGS>", <EVIDENCE_REQUEST>{}</EVIDENCE_REQUEST>)';
  const { entries, requests } = parseReply(list({ ...finding, quote }));
  assert.equal(entries[0].quote, quote);
  assert.deepEqual(requests, []);
});

test('a quotation that was left unescaped is read as written', () => {
  const quotes = [
    String.raw`/\d+/`,
    String.raw`C:\users\x`,
    'say("hi", "you")',
    '{"a": "b", "c": "d"}',
    'x = ""',
  ];
  for (const quote of quotes) {
    const reply = list(finding, { ...finding, quote: 'RAW' }, finding).replace('RAW', quote);
    assert.deepEqual(readFindings(reply).reported, [finding, { ...finding, quote }, finding], quote);
  }
});

test('one broken finding does not lose the others', () => {
  const { reported, readable } = readFindings(
    list(finding, { line: 'RAW' }, finding).replace('"RAW"', 'two'),
  );
  assert.deepEqual({ reported, readable }, { reported: [finding, finding], readable: false });
});

test('a fence with an id, as ChatGPT writes it, is read', () => {
  const { reported, readable } = readFindings(
    readFileSync(new URL('fence-with-id.txt', import.meta.url), 'utf8'),
  );
  assert.deepEqual(
    [readable, reported.map(({ severity, file }) => [severity, file])],
    [true, [['major', 'tide.js']]],
  );
});

test('severities are read in other scales and languages', () => {
  const expected = {
    critical: ['P0', 'Blocker', 'crítico', '严重', 'критический'],
    major: ['[P1]', 'High', 'majeur', 'minor to major', 'spicy', undefined],
    minor: ['P2', 'P3', 'nitpick', 'medium', 'non-blocking', 'Gering', '軽微', '낮음', '🟢 low'],
  };
  const read = (severity, marker) =>
    readFindings(`${list({ ...finding, severity })}\n${marker}`).reported[0].severity;
  for (const [severity, words] of Object.entries(expected))
    for (const word of words) assert.equal(read(word, '[APPROVED]'), severity, word);
  assert.equal(read('medium', '[CHANGES REQUESTED]'), 'major');
});

test('findings add up over a chat, until they are corrected or withdrawn', () => {
  const other = { ...finding, problem: 'It also leaks.' };
  const cases = [
    ['[APPROVED]', [finding]],
    [list(finding), [finding]],
    [list(other), [finding, other]],
    [list({ id: 'Q1', quote: 'x = 3' }), [{ ...finding, quote: 'x = 3' }]],
    [list({ id: 'Q1', status: 'withdrawn' }), []],
    [list({ ...finding, status: 'withdrawn' }), []],
    [list({ ...finding, id: 'F1', status: 'fixed' }), [finding]],
  ];
  for (const [later, expected] of cases)
    assert.deepEqual(readFindings(list(finding), later).reported, expected, later);
  assert.equal(readFindings('<FINDINGS>broken</FINDINGS>', '[APPROVED]').readable, false);
  assert.equal(readFindings('<FINDINGS>broken</FINDINGS>', list(finding)).readable, true);
});

test('an approval outlasts only a reply that is nothing but a list', () => {
  const request = '<EVIDENCE_REQUEST>{"type":"git_diff"}</EVIDENCE_REQUEST>';
  const cases = [
    [['[APPROVED]', list()], ['approved']],
    [['[APPROVED]', 'On second thought, no.'], []],
    [[`${request}\n[APPROVED]`, list()], []],
    [['[CHANGES REQUESTED]', 'As I said.'], ['changes_requested']],
    [['[APPROVED]\n[CHANGES REQUESTED]', '[APPROVED]'], ['approved']],
  ];
  for (const [replies, markers] of cases)
    assert.deepEqual(combineReplies(replies).markers, markers, replies.join());
});

test('a quotation is found through margins and ellipses, unless it could match anywhere', () => {
  const code = [
    'function sum(...values) {',
    '  for (let i = 0; i <= n; i++)',
    '    total += values[i];',
    '  break;',
    '}',
  ];
  const lines = code.map((text, index) => ({ number: index + 1, text }));
  const cases = [
    ['sum(...values)', 1],
    ['for (let i = 0; … total += values[i];', 2],
    ['function sum(...values) {\n  // ...\n  break;', 1],
    ['2 |   for (let i = 0; i <= n; i++)\n3 |     total += values[i];', 2],
    ['3 +    total += values[i];', 3],
    ['i <= n', 2],
    ['break;', 4],
    ...[')', '}', 'i', 'let', '...', '( ... )', 'total += values[i]; ... function sum'].map((quote) => [
      quote,
    ]),
  ];
  for (const [quote, line] of cases) assert.equal(findQuotation(quote, lines)[0], line, quote);
});

test('findings that cannot be read are never taken for none', () => {
  for (const form of [
    '<FINDINGS>[{"severity": major}]</FINDINGS>',
    `<FINDINGS>${json}`,
    '<FINDINGS>["bad"]</FINDINGS>',
    '<FINDINGS>[{}]</FINDINGS>',
    '<FINDINGS>None of the callers was updated.</FINDINGS>',
    list({ id: '1', status: 'open', severity: 'critical', quote: 'x = 1' }),
    `<FINDINGS>${json.slice(0, -8)}</FINDINGS>`,
    `\`\`\`json\n${json}\n\`\`\``,
  ]) {
    assert.equal(readFindings(form).readable, false, form);
  }
  for (const form of [
    '<FINDINGS>[]</FINDINGS>',
    '<FINDINGS></FINDINGS>',
    '<FINDINGS>None</FINDINGS>',
    '<FINDINGS>\n**No findings.**\n</FINDINGS>',
    'No `<FINDINGS>` block is needed.',
  ]) {
    assert.deepEqual(readFindings(form), { reported: [], rulings: [], readable: true }, form);
  }
});

test('a patch gets the new file’s line numbers', () => {
  const patch =
    '--- a/a\n+++ b/a\n@@ -8,3 +9,3 @@\n keep\n--- old\n+++ new\n end\n\\ No newline at end of file\n';
  assert.equal(
    numberPatch(patch),
    '--- a/a\n+++ b/a\n@@ -8,3 +9,3 @@\n 9  keep\n   --- old\n10 +++ new\n11  end\n\\ No newline at end of file\n',
  );
});

test('packing loses nothing, and no message outgrows its limit', () => {
  const line = fc
    .tuple(fc.constantFrom('x', '潮', '://', '😀'), fc.nat(3_000))
    .map(([unit, count]) => `${unit.repeat(count)}.\n`);
  const sizeOf = (text) => Buffer.byteLength(text.replaceAll('://', '[:]//'));
  const property = fc.property(
    fc.array(fc.array(line, { minLength: 1, maxLength: 8 }), { maxLength: 4 }),
    (files) => {
      const sections = files.map((lines) => ({ title: 'File', text: lines.join(''), quoted: 'text' }));
      const messages = pack('ask', sections, 8_192, sizeOf);
      for (const message of messages) assert.ok(sizeOf(message) <= 8_192);
      const quoted = messages.flatMap((message) =>
        [...message.matchAll(/```text\n([^`]*)\n```/g)].map(([, text]) => text),
      );
      assert.equal(quoted.join('').replaceAll('\n', ''), files.flat().join('').replaceAll('\n', ''));
    },
  );
  fc.assert(property, { seed: 6, numRuns: 60 });
});
