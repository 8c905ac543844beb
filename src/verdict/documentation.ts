import type { RunRuleFacts } from './facts.ts';

const PROSE =
  /\.(md|markdown|rst|adoc)$|(^|\/)(readme|licen[cs]e|copying|changelog|notice|authors)(\.txt)?$/i;
const DOCS_ASSET = /(^|\/)docs?\/(?!.*(requirements|CMakeLists)).*\.(txt|mdx|png|jpe?g|gif|svg)$/i;
const TEST_INPUT = /(^|\/)(tests?|spec|__tests__|fixtures|testdata|__snapshots__)\//i;

export const isDocumentation = (path: string): boolean =>
  (PROSE.test(path) || DOCS_ASSET.test(path)) && !TEST_INPUT.test(path);

/** The changed files that need a test run. */
export const listChangedCode = ({ changedFiles }: RunRuleFacts): string[] =>
  changedFiles.filter((path) => !isDocumentation(path));
