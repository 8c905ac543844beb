// Which lines of a source file start inside a string, where indentation is data.

/** The strings whose ends are not looked for: heredocs, raw and verbatim strings, and continued lines. */
const OTHER_LONG_STRING = /<<<|\b(?:u8|[uUL])?R"|\b[bc]?r#*"|@\$?"|'''|""""|\\$/m;

const COMMENT = String.raw`//.*|/\*[^]*?(?:\*/|(?![^]))`;
const SHORT_STRING = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
/** A slash starts a regular expression only where no value can have ended. The bounds keep a long line cheap. */
const REGEX = String.raw`(?<=(?:[(,=:[!&|?>]|return) ?|^[ \t]{0,80})/(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/[\\\n]){1,500}/`;

/** Each token is a string or a comment. Comments are matched so that a quotation mark in one opens nothing. */
const TOKENS: [files: RegExp, token: string][] = [
  [/\.[cm]?[jt]sx?$/i, `${COMMENT}|${SHORT_STRING}|${REGEX}|[\`{}]`],
  [/\.go$/i, `${COMMENT}|${SHORT_STRING}|\`[^\`]*\``],
  [/\.rs$/i, String.raw`${COMMENT}|'\\?.'|"(?:\\.|[^"\\])*"`],
  [/\.php$/i, String.raw`${COMMENT}|#.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\?>[^]*?(?:<\?|(?![^]))`],
  [/./, String.raw`${COMMENT}|"""[^]*?(?<!\\)"""|${SHORT_STRING}`],
];

/** In a JavaScript template: the text up to its end, or up to the next `${`. */
const TEMPLATE_TEXT = /(?:\\.|[^\\`$]|\$(?!\{))*(`|\$\{)/y;

/** For each line, whether it starts inside a string. Undefined if the file cannot be read with confidence. */
export function findLinesInStrings(path: string, lines: string[]): boolean[] | undefined {
  const text = lines.join('\n');
  const spans = OTHER_LONG_STRING.test(text) ? undefined : listStrings(path, text);
  if (!spans) return undefined;
  let [offset, next] = [0, 0];
  return lines.map((line) => {
    while ((spans[next]?.end ?? Infinity) <= offset) next++;
    const isInside = (spans[next]?.start ?? Infinity) < offset;
    offset += line.length + 1;
    return isInside;
  });
}

function listStrings(path: string, text: string): { start: number; end: number }[] | undefined {
  const tokens = new RegExp(TOKENS.find(([files]) => files.test(path))?.[1] ?? '', 'gm');
  const spans = [];
  // The open braces of JavaScript, innermost last. Closing a `${` goes back into its template.
  const braces: string[] = [];
  for (let match; (match = tokens.exec(text));) {
    const [token] = match;
    if (token === '{') braces.push(token);
    if (token === '`' || (token === '}' && braces.pop() === '${')) {
      TEMPLATE_TEXT.lastIndex = tokens.lastIndex;
      const end = TEMPLATE_TEXT.exec(text)?.[1];
      if (end === undefined) return undefined;
      if (end === '${') braces.push(end);
      tokens.lastIndex = TEMPLATE_TEXT.lastIndex;
    }
    if (!token.startsWith('/')) spans.push({ start: match.index, end: tokens.lastIndex });
  }
  return braces.includes('${') ? undefined : spans;
}
