import { fingerprintInGit, type Fingerprint } from '../tree/fingerprint.ts';
import type { FileDiff } from './file-diff.ts';

const SUBMODULE_MODE = '160000';
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Reads a patch that git wrote with no prefixes and with each file whole in one hunk. */
export function parsePatch(output: Buffer): FileDiff[] {
  // No content can start a line with these words, since each of its lines starts with a sign.
  const text = `\n${output.toString('latin1')}`.replace(/\n\* Unmerged path [^\n]*/g, '');
  return text.slice(0, -1).split('\ndiff --git ').slice(1).map(parseSection);
}

function parseSection(section: string): FileDiff {
  const hunk = section.indexOf('\n@@ ');
  const [names = '', ...headers] = (hunk < 0 ? section : section.slice(0, hunk)).split('\n');
  const header = (start: string): string | undefined =>
    headers.find((line) => line.startsWith(start))?.slice(start.length);
  const [, oldId, newId, sharedMode] = /^(\w+)\.\.(\w+) ?(\d+)?/.exec(header('index ') ?? '') ?? [];
  const mode = header('new file mode ') ?? header('deleted file mode ') ?? header('new mode ') ?? sharedMode;
  const toFingerprint = (id: string): Fingerprint =>
    /^0+$/.test(id) ? null : fingerprintInGit(mode ?? '', id);
  const renamedFrom = header('rename from ');
  return {
    // But for a rename, the first line holds one name twice.
    path: unquote(header('rename to ') ?? names.slice(0, (names.length - 1) / 2)),
    oldPath: renamedFrom && unquote(renamedFrom),
    status: header('new file mode') ? 'added' : header('deleted file mode') ? 'deleted' : 'changed',
    modes: headers.filter((line) => /^(old|new|new file|deleted file) mode /.test(line)),
    mode,
    blobs: oldId && newId ? [toFingerprint(oldId), toFingerprint(newId)] : undefined,
    body: hunk < 0 ? '' : `${section.slice(section.indexOf('\n', hunk + 1) + 1)}\n`,
    opaque: header('Binary files ') !== undefined,
    // A submodule that is merely dirty is the one hunk that comes with no mode at all.
    isSubmodule: mode === undefined ? hunk >= 0 : mode === SUBMODULE_MODE,
  };
}

function unquote(name: string): string {
  const unescape = (_: string, code: string): string =>
    code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code);
  const bytes = name.startsWith('"') ? name.slice(1, -1).replace(/\\([0-7]{3}|.)/g, unescape) : name;
  return Buffer.from(bytes, 'latin1').toString();
}
