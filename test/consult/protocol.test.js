import assert from 'node:assert/strict';
import test from 'node:test';
import fc from 'fast-check';
import { numberPatch } from '../../src/workspace/diff/patch-lines.ts';
import { pack } from '../../src/consult/packet/pack.ts';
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

test('a verdict is read through the decoration that models add', () => {
  const forms = [
    '[APPROVED]',
    '**[APPROVED]**',
    '## [APPROVED]',
    'Verdict: [APPROVED].',
    '**Verdict:** [APPROVED]',
    '\\[APPROVED\\]',
    '[APPROVED] \r',
  ];
  for (const form of forms) {
    const { markers, prose } = parseReply(`Fine.\n\n\`\`\`js\ncode\n\`\`\`\n${form}\n`);
    assert.deepEqual({ markers, prose }, { markers: ['approved'], prose: 'Fine.\n\n```js\ncode\n```' }, form);
  }
  assert.deepEqual(parseReply('[APPROVED]\n[CHANGES_REQUESTED]').markers, ['approved', 'changes_requested']);
});

test('a marker in a quotation, a code block or a sentence is no verdict, and is not shown raw', () => {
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
    `<findings>${json.replace('}]', ',},]')}</findings>`,
    `<FINDINGS>${JSON.stringify({ findings: [finding] })}</FINDINGS>`,
    `<FINDINGS>${JSON.stringify({ ...finding, severity: '**High**', file: 'src/a.ts:3', line: null })}</FINDINGS>`,
    `<FINDINGS>${json.replace(/"([^"]*)"/g, '“$1”')}</FINDINGS>`,
  ];
  for (const form of forms) {
    const { findings, prose, markers } = parseReply(`Hm.\n\n${form}\n\n[CHANGES REQUESTED]`);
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
  const { findings, requests } = parseReply(`<FINDINGS>${JSON.stringify([{ ...finding, quote }])}</FINDINGS>`);
  assert.equal(findings.reported[0].quote, quote);
  assert.deepEqual(requests, []);
  assert.equal(
    parseReply(String.raw`<FINDINGS>[{"problem":"p","quote":"/\d+/"}]</FINDINGS>`).findings.reported[0].quote,
    String.raw`/\d+/`,
  );
});

test('findings that cannot be read are never taken for none', () => {
  for (const form of [
    '<FINDINGS>[{"severity": major}]</FINDINGS>',
    `<FINDINGS>${json}`,
    '<FINDINGS>["bad"]</FINDINGS>',
    '<FINDINGS>[{}]</FINDINGS>',
  ]) {
    assert.equal(parseReply(form).findings.readable, false, form);
  }
  for (const form of [
    '<FINDINGS>[]</FINDINGS>',
    '<FINDINGS></FINDINGS>',
    'No `<FINDINGS>` block is needed.',
  ]) {
    assert.deepEqual(parseReply(form).findings, { reported: [], rulings: [], readable: true }, form);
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
