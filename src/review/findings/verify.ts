import { hasCode } from '../../core/failure.ts';
import { parsePatchLines } from '../../workspace/diff/patch-lines.ts';
import { readSourceFile } from '../../workspace/files.ts';
import { askGitSync, splitOnNul } from '../../workspace/git.ts';
import type { Workspace } from '../../workspace/roots.ts';
import type { Patch } from '../record.ts';
import type { ReportedFinding } from '../reply/findings.ts';
import { findQuotation, type NumberedLine } from './quotation.ts';
import type { CheckedFinding } from './store.ts';

const MOST_NAMESAKES = 20;

/**
 * Checks that a finding's quotation is really in its file, or among the file's removed lines, and corrects
 * its path and line. `asSent` gives text the form in which the reviewer saw it.
 */
export function verifyFinding(
  finding: ReportedFinding,
  workspace: Workspace,
  patches: Patch[],
  asSent: (text: string) => string,
): CheckedFinding {
  const distance = (line: number): number => Math.abs(line - (finding.line ?? 0));
  for (const path of listCandidatePaths(finding.file, workspace, patches)) {
    const changed = patches.find((patch) => patch.path === path || patch.oldPath === path);
    const { file, lines } = readCurrentLines(workspace, changed?.path ?? path);
    for (const version of [lines, ...listPatchVersions(changed?.patch ?? '')]) {
      const [line] = findQuotation(finding.quote, version, asSent).sort((a, b) => distance(a) - distance(b));
      if (line !== undefined) return { ...finding, file, line, verified: true };
    }
  }
  return { ...finding, verified: false };
}

/** The files that a reviewer may mean, likeliest first. It may give only the end of a path, or no path. */
function* listCandidatePaths(stated: string, { folder }: Workspace, patches: Patch[]): Generator<string> {
  const written = stated.replaceAll('\\', '/').replace(/^\.\//, '');
  const name = written.replace(/^[ab]?\//, '');
  const isNamesake = (path: string): boolean => path.endsWith(`/${name}`);
  if (written !== '') yield* new Set([written, name]);
  yield* patches
    .map(({ path }) => path)
    .filter((path) => written === '' || isNamesake(path) || name.endsWith(`/${path}`));
  // Listing the repository is slow. A stored finding, which is checked without patches, has its whole path already.
  if (written !== '' && patches.length > 0)
    yield* splitOnNul(askGitSync(folder, ['ls-files', '-z']))
      .filter(isNamesake)
      .slice(0, MOST_NAMESAKES);
}

/** The file may have been edited since the packet was sent, so the lines that were sent count too. */
function listPatchVersions(patch: string): NumberedLine[][] {
  const lines = parsePatchLines(patch).filter(({ kind }) => kind !== 'header');
  const listWithout = (left?: string): NumberedLine[] =>
    lines.filter(({ kind }) => kind !== left).map(({ number, raw }) => ({ number, text: raw.slice(1) }));
  return [listWithout('removed'), listWithout('added'), listWithout()];
}

function readCurrentLines(workspace: Workspace, written: string): { file: string; lines: NumberedLine[] } {
  try {
    const { path, text } = readSourceFile(workspace, written);
    return { file: path, lines: text.split('\n').map((line, index) => ({ number: index + 1, text: line })) };
  } catch (error) {
    if (hasCode(error, 'file-refused', 'file-missing', 'over-limit', 'usage'))
      return { file: written, lines: [] };
    throw error;
  }
}
