// Makes a commit's twin: each test that the commit adds or edits keeps its name, and loses its body.
const LANGUAGES = {
  js: {
    header: /^ *(?:it|test)\((['"]).*?\1,/,
    empty: (line, [start]) => [`${start} function () {})`],
    closes: true,
  },
  go: { header: /^func Test\w+\(/, empty: (line) => [line, '}'], closes: true },
  py: { header: /^( *)def test_.*:$/, empty: (line, [, indent]) => [line, `${indent}    pass`] },
};

const measureIndent = (line) => line.search(/\S/);

/** `diff` is that of this one file, with no context lines. */
export function emptyTests(path, text, diff) {
  const { header, empty, closes } = LANGUAGES[path.split('.').at(-1)];
  const hunks = [...diff.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].map(([, start, count = 1]) => ({
    first: start - 1,
    last: start - 2 + Math.max(1, count),
  }));
  const lines = text.split('\n');
  const result = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    const match = header.exec(line);
    const next = match
      ? lines.findIndex(
          (other, index) => index > at && other.trim() && measureIndent(other) <= measureIndent(line),
        )
      : -1;
    const end = next === -1 ? lines.length - 1 : next - Number(!closes);
    if (match && hunks.some(({ first, last }) => first <= end && last >= at)) {
      result.push(...empty(line, match));
      at = end;
    } else result.push(line);
  }
  const emptied = result.join('\n');
  // Go refuses an import that is not used.
  return path.endsWith('.go')
    ? emptied.replace(/^\t("(?:[\w.]+\/)*(\w+)")$/gm, (whole, quoted, name) =>
        emptied.includes(`${name}.`) ? whole : `\t_ ${quoted}`,
      )
    : emptied;
}
