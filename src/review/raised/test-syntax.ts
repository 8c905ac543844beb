// How tests are declared, skipped and focused in each language, as far as one line of source shows it.

const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__|e2e|t)\/|(^|\/)(test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](test|spec|cy)s?\.\w+$|[a-z\d](Tests?|Spec|IT)\.\w+$/;
const TEST_SOURCE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|groovy|cs|fs|vb|swift|dart|php|rb|exs|c|cc|cpp|cxx|t|bats|ps1|[rR])$/;
const TEST_DATA = /(^|\/)(fixtures?|testdata|__snapshots__|__mocks__|support|helpers?)\//;

/** What most runners pick up by its name alone. */
const COLLECTED_NAME =
  /(^|\/)test_[^/]*\.\w+$|[._-](test|spec|cy)s?\.\w+$|[a-z\d](Tests?|Spec|IT)\.\w+$|(^|\/)tests\.py$/;

/** Each captures the test's name as its last group. */
const NAMED_DECLARATIONS = [
  // JavaScript, Dart, Ruby, Elixir, Pest, Pester, bats, Catch2 and testthat take the name as a string.
  /(?:^|[\s;({>]|\bt\.|\bDeno\.)(?:[xf]?it|x?test|It|specify|scenario|testWidgets|test_that|@test|TEST_CASE)(?:\.\w+)*(?:\s*\(\s*|\s+)(['"`])(.+?)\1/,
  /^\s*(?:async\s+)?def\s+(test\w*)/,
  /^\s*func\s+((?:Test|Fuzz|test)\w*)\s*\(/,
  /\b(?:function|void)\s+(test\w*)\s*\(/,
  /^\s*TEST(?:_[FP])?\s*\(([^)]+)\)/,
];
/** In Rust, Java, Kotlin, .NET, Swift and PHP an attribute marks the function after it. */
const ATTRIBUTE =
  /^\s*(?:#\[(?:\w+::)?(?:test|rstest|Test)\b|@(?:Test|ParameterizedTest|RepeatedTest)\b|\[(?:Fact|Theory|Test|TestCase|TestMethod)\b)/;
const FUNCTION_NAME = /\b(?:fn|fun|func|function|void|Task)\s+(`[^`]+`|\w+)/;

const SKIPS = [
  /\b(?:it|test|describe|suite|context|specify|t|this|Deno\.test)(?:\.\w+)*\.(?:skip|skipIf|runIf|todo|fixme|failing|fails|ignore)\b/,
  /(?:^|[\s;({])x(?:it|test|describe|context|specify)\b\s*[('"]/,
  /[{,]\s*(?:skip|todo|ignore)\s*:\s*(?!false\b|\d)\S|^\s*skip\s*:\s*(?:true|['"])/,
  /\bpytest\.(?:mark\.)?(?:skip|skipif|xfail|importorskip)\b|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(|\bSkipTest\b/,
  /\b__test__\s*=\s*False|^\s*collect_ignore/,
  /\b[tb]\.Skip(?:f|Now)?\(|^\/\/go:build\s/,
  /#\[(?:cfg_attr\(.*)?ignore\b|@(?:Disabled\w*|Ignore|Skip)\b|\[(?:Ignore|Explicit)\b|\bSkip\s*=\s*"|\.disabled\(/,
  /\b(?:assumeTrue|assumeFalse|XCTSkip\w*|markTestSkipped|markTestIncomplete|GTEST_SKIP|Assert\.(?:Ignore|Inconclusive))\b|\bDISABLED_\w/,
  /^\s*(?:skip|pending)(?:\s*$|\s*\(|\s+['"])|@(?:module)?tag\s+:?skip\b|->skip\(|\s-Skip\b/,
];
const FOCUSES = [
  /\b(?:it|test|describe|suite|context|specify|Deno\.test)(?:\.\w+)*\.only\b/,
  /(?:^|[\s;({])f(?:it|describe|context)\b\s*\(?\s*['"`]|\bF(?:It|Describe|Context)\(/,
  /\b(?:only|focus|solo)\s*:\s*true|,\s*:focus\b|->only\(/,
];

const COMMENT = /^\s*(?:\/\/(?!go:build)|#(?!\[)|\/?\*|--)/;

/** Rust keeps its unit tests in the source files themselves. */
export const mayHoldTests = (path: string): boolean =>
  path.endsWith('.rs') || (TEST_PATH.test(path) && TEST_SOURCE.test(path) && !TEST_DATA.test(path));

export const isCollectedByName = (path: string): boolean => COLLECTED_NAME.test(path) && mayHoldTests(path);

export const skipsTest = (line: string): boolean =>
  !COMMENT.test(line) && SKIPS.some((skip) => skip.test(line));

export const focusesTest = (line: string): boolean =>
  !COMMENT.test(line) && FOCUSES.some((focus) => focus.test(line));

/** The name of the test that is declared at `lines[at]`, if one is. */
export function findDeclaredTest(lines: string[], at: number): string | undefined {
  const line = lines[at] ?? '';
  if (COMMENT.test(line)) return undefined;
  if (ATTRIBUTE.test(line)) return FUNCTION_NAME.exec(lines.slice(at, at + 6).join('\n'))?.[1] ?? line.trim();
  return NAMED_DECLARATIONS.map((declaration) => declaration.exec(line)?.at(-1)).find(Boolean);
}
