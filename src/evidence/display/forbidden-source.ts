// Tracebacks and compilers quote source. What they quote of a file that the policy forbids is taken out.
import { readFileSync, statSync } from 'node:fs';
import { KIB } from '../../core/text.ts';

/** The forbidden files that a path, as some program printed it, may stand for. */
export type FindForbidden = (path: string) => string[];

const WITHHELD = '[source of a file that may not leave this machine]';
const LARGEST_FILE = 2 * KIB * KIB;
/** Shorter lines, such as `} else {`, are in every file. */
const SHORTEST_QUOTE = 10;

/** TAP comments out a test's own output, and task runners and Compose name its origin. */
const LINE_PREFIX =
  /^(?:# |[\w@./-]+[: ](?:test|build|lint|typecheck)[\w:-]*: ?|[\w.-]+-\d+ +\| |\[(?:ERROR|WARNING|INFO)\] |E(?=   ))+/;
/** A path with a line number: `a.c:3`, `a.ts(3,1)`, `A.java:[3,1]`, `"a.py", line 3`, `a.php on line 3`. */
const POSITION =
  /(?<=[^\s\d:]|\.\w+)(?:\??t=\d+)?(?::\[?\d+(?:[:,]\d+)?\]?|\(\d+,\d+\)|", line \d+|:line \d+| (?:on )?line \d+)/g;
/** A numbered line of a code frame, or the marks under one. */
const FRAME_LINE =
  /^\s*(?:[>➜] *)?\d*\s*[|│▕┃]|^\s*\d+[: ](?!errors?\b|warnings?\b|failed|passed|tests?\b)|^\s*[\^~]+\s*$/;
const STACK_LINE = /^\s*at /;
const SECTION_RULE = /^(?:_{3,}|(?:_ ){3,}|={3,}|-{3,}|⎯{3,})/;
/** What pytest prints below the source of a frame. */
const PYTEST_FRAME_END = /^\S.*\.py:\d+:(?: [\w.]+)?$/;
/** pytest prints an exception's message among the source lines. */
const PYTEST_EXCEPTION = /(?:^|: )E +[\w.]+(?:Error|Exception): /;
/** Where a host or the ledger cut the output. The path of what follows may have gone with the cut. */
const CUT = /^\[… \d+ |^<truncated \d+/;

export function withholdForbiddenSource(output: string, findForbidden: FindForbidden): string {
  const printed = output.split('\n');
  const lines = printed.map((line) => line.replace(LINE_PREFIX, ''));
  const positions = lines.map(listPositions);
  const withheld = new Set<number>();
  const files = new Set<string>();
  for (const [at, line] of lines.entries()) {
    const found = positions[at]?.find(({ paths }) => paths.flatMap(findForbidden).length > 0);
    if (found) {
      for (const file of found.paths.flatMap(findForbidden)) files.add(file);
      for (const quoted of [...findSourceAbove(lines, at), ...findSourceBelow(lines, at, positions)])
        withheld.add(quoted);
      // A compiler's message quotes names and values from the line.
      if (!STACK_LINE.test(line) && !PYTEST_FRAME_END.test(line)) printed[at] = line.slice(0, found.end);
    } else if (CUT.test(line)) {
      for (let next = at + 1; FRAME_LINE.test(lines[next] ?? ''); next++) withheld.add(next);
    }
  }
  for (const at of withheld) if (PYTEST_EXCEPTION.test(printed[at] ?? '')) withheld.delete(at);
  // Layouts vary, so the files' own lines are looked for as well.
  const quotes = [...files].flatMap(readQuotableLines);
  for (const [at, line] of printed.entries())
    if (quotes.some((quote) => line.includes(quote))) withheld.add(at);
  return printed
    .flatMap((line, at) => (withheld.has(at) ? (withheld.has(at - 1) ? [] : WITHHELD) : line))
    .join('\n');
}

/** The paths that may end at a position, and where the position ends in its line. */
type Position = { paths: string[]; end: number };

function listPositions(line: string): Position[] {
  return [...line.slice(0, 1000).matchAll(POSITION)].flatMap(({ 0: position, index }) => {
    const before = line.slice(0, index);
    // A path may hold spaces or brackets, so each of the last few of those may be where it starts.
    const starts = [0, ...[...before.matchAll(/[\s("'[]+/g)].map((gap) => gap.index + gap[0].length)];
    const paths = starts.slice(-5).map((start) => before.slice(start));
    return /[./\\]\w/.test(paths.at(-1) ?? '') ? { paths, end: index + position.length } : [];
  });
}

/** pytest and jest print the source first, and rustc its message. */
function findSourceAbove(lines: string[], at: number): number[] {
  const line = lines[at] ?? '';
  if (/^\s*--> /.test(line)) return [at - 1];
  const belongs = PYTEST_FRAME_END.test(line)
    ? (text: string): boolean => !SECTION_RULE.test(text) && !PYTEST_FRAME_END.test(text)
    : (text: string): boolean => STACK_LINE.test(line) && (text.trim() === '' || FRAME_LINE.test(text));
  const found: number[] = [];
  for (let above = at - 1; above >= 0 && belongs(lines[above] ?? ''); above--) found.push(above);
  return found.some((above) => lines[above]?.trim()) ? found : [];
}

/** The others print it below, indented or numbered. Node and javac print it bare, above a caret. */
function findSourceBelow(lines: string[], at: number, positions: Position[][]): number[] {
  if (STACK_LINE.test(lines[at] ?? '')) return [];
  const found: number[] = [];
  for (let below = at + 1; below < lines.length; below++) {
    const [line = '', next = ''] = lines.slice(below, below + 2);
    const isBare = /^\s*[\^~]+\s*$/.test(next) || (below === at + 1 && /panicked at /.test(lines[at] ?? ''));
    const isIndented = /^\s+\S/.test(line) && positions[below]?.length === 0;
    const leadsToFrame = line.trim() === '' && FRAME_LINE.test(next);
    if (!(FRAME_LINE.test(line) || isBare || isIndented || leadsToFrame)) break;
    found.push(below);
  }
  return found;
}

function readQuotableLines(file: string): string[] {
  try {
    const stats = statSync(file);
    const text = stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(file, 'utf8') : '';
    return [...new Set(text.split('\n').map((line) => line.trim()))].filter(
      ({ length }) => length >= SHORTEST_QUOTE,
    );
  } catch {
    return [];
  }
}
