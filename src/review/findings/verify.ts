import { hasCode } from '../../core/failure.ts';
import { parsePatchLines } from '../../workspace/diff/patch-lines.ts';
import { readSourceFile } from '../../workspace/files.ts';
import type { Workspace } from '../../workspace/roots.ts';
import type { Patch } from '../record.ts';
import type { ReportedFinding } from '../reply/findings.ts';
import type { CheckedFinding } from './store.ts';

type Line = { number: number; text: string };

/** What the packet puts before a line of code, and a model may copy with it. */
const MARGIN = /^ *(?:\d+(?:: | [ +-]|$)|[+-])/gm;

/**
 * Checks that a finding's quotation is really in its file, or among the file's removed lines, and corrects
 * its line. `asSent` gives text the form in which the reviewer saw it.
 */
export function verifyFinding(
  finding: ReportedFinding,
  workspace: Workspace,
  patches: Patch[],
  asSent: (text: string) => string,
): CheckedFinding {
  const squeeze = (text: string): string => asSent(text).replace(/\s+/g, '');
  const unfenced = finding.quote.replace(/^\s*```\w*\n|\n```\s*$/g, '').replace(/^`([^`]*)`$/, '$1');
  const quotes = [finding.quote, unfenced, unfenced.replace(MARGIN, '')].map(squeeze).filter(Boolean);
  const written = finding.file.replaceAll('\\', '/').replace(/^\.\//, '');

  for (const path of new Set([written, written.replace(/^[ab]\//, '')])) {
    const changed = patches.find((file) => file.path === path || file.oldPath === path);
    const file = changed?.path ?? path;
    for (const lines of listVersions(workspace, file, changed?.patch ?? '')) {
      const squeezed = lines.map(({ number, text }) => ({ number, text: squeeze(text) }));
      const found = quotes
        .map((quote) => findQuoteLines(quote, squeezed))
        .find((numbers) => numbers.length > 0);
      const distance = (number: number): number => Math.abs(number - (finding.line ?? 0));
      if (found)
        return {
          ...finding,
          file,
          line: found.reduce((a, b) => (distance(b) < distance(a) ? b : a)),
          verified: true,
        };
    }
  }
  return { ...finding, verified: false };
}

/** The file as it is, then as the packet showed it (it may have been edited since), before and after the change. */
function listVersions(workspace: Workspace, path: string, patch: string): Line[][] {
  const lines = parsePatchLines(patch).filter(({ kind }) => kind !== 'header');
  const without = (left?: string): Line[] =>
    lines.filter(({ kind }) => kind !== left).map(({ number, raw }) => ({ number, text: raw.slice(1) }));
  return [readCurrentLines(workspace, path), without('removed'), without('added'), without()];
}

function readCurrentLines(workspace: Workspace, path: string): Line[] {
  try {
    return readSourceFile(workspace, path)
      .text.split('\n')
      .map((text, index) => ({ number: index + 1, text }));
  } catch (error) {
    if (hasCode(error, 'file-refused', 'file-missing', 'over-limit', 'usage')) return [];
    throw error;
  }
}

/** The lines on which a quotation starts. It may run on over several. */
function findQuoteLines(quote: string, lines: Line[]): number[] {
  const whole = lines.map(({ text }) => text).join('');
  const numbers: number[] = [];
  let at = whole.indexOf(quote);
  let end = 0;
  for (const { number, text } of lines) {
    end += text.length;
    if (at === -1 || at >= end) continue;
    numbers.push(number);
    at = whole.indexOf(quote, end);
  }
  return numbers;
}
