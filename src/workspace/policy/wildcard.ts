// Glob libraries turn each star into `.*`, and a dozen of those backtrack for hours on a path that nearly matches.
import { escapeRegExp } from '../../egress/secrets/secret.ts';

const TOKEN = /\\.|\[[!^]?(?:\]|(?!\]))(?:\[:[a-z]+:\]|\\.|[^\]\\]){0,256}?\]|./gsu;
const CLASS_MEMBER = /\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?/gsu;
const NAMED_CLASSES: Record<string, string> = {
  alnum: 'A-Za-z\\d',
  alpha: 'A-Za-z',
  blank: ' \\t',
  cntrl: '\\p{Cc}',
  digit: '\\d',
  graph: '!-~',
  lower: 'a-z',
  print: ' -~',
  punct: '!-/:-@[-`{-~',
  space: '\\s',
  upper: 'A-Z',
  xdigit: '\\dA-Fa-f',
};

/** Compiles git's wildcards (`*`, `**`, `?`, `[a-z]`, `\`) into a test of a whole path that takes polynomial time. */
export function compileWildcard(pattern: string, ignoreCase = false): (path: string) => boolean {
  let groups = 0;
  // Between two stars, the first place where a part fits is as good as any later one. A lookahead is never
  // entered again, so capturing in one and then consuming the capture commits to that place.
  const joinWithGaps = ([first = '', ...rest]: string[], gap: string): string => {
    const last = rest.pop();
    const middle = rest.map((part) => `(?=(?<g${++groups}>${gap}?${part}))\\k<g${groups}>`);
    return last === undefined ? first : `${first}${middle.join('')}${gap}${last}`;
  };
  const translateName = (name: string): string =>
    `${joinWithGaps(splitAt(name.match(TOKEN) ?? [], /^\*$/, translateToken), '[^/]*')}/`;

  // A final `**` stands for what is inside a folder, not for the folder itself.
  const names = pattern.replace(/(?<=^|\/)\*{2,}$/, '**/*').split('/');
  const source = joinWithGaps(splitAt(names, /^\*{2,}$/, translateName), '(?:[^/]*/)*');
  const expression = new RegExp(`^${source}$`, ignoreCase ? 'iu' : 'u');
  return (path) => expression.test(`${path}/`);
}

/** The translated stretches between the items that are stars. */
function splitAt(items: string[], star: RegExp, translate: (item: string) => string): string[] {
  const parts = [''];
  for (const item of items) parts.push(star.test(item) ? '' : `${parts.pop()}${translate(item)}`);
  return parts;
}

function translateToken(token: string): string {
  if (token === '?') return '[^/]';
  const [, negation, members] = /^\[([!^]?)(.+)\]$/su.exec(token) ?? [];
  if (members === undefined) return escapeRegExp(token.replace(/^\\(?=.)/s, ''));
  const ranges = [...members.matchAll(CLASS_MEMBER)].map(([, name, from = '', to = from]) => {
    if (name) return NAMED_CLASSES[name] ?? '';
    const [low = 0, high = 0] = [from.codePointAt(0), to.codePointAt(0)];
    return `\\u{${low.toString(16)}}-\\u{${Math.max(low, high).toString(16)}}`;
  });
  return `(?!/)[${negation && '^'}${ranges.join('')}]`;
}
