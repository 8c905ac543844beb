import { existsSync } from 'node:fs';
import { Failure } from '../core/failure.ts';
import { byteLength, formatSize } from '../core/text.ts';
import { outbound } from '../egress/outbound.ts';
import { decodeText, flaws, readContent, type Flaw } from './content.ts';
import { expandGlob, isGlob } from './glob.ts';
import { limits } from './limits.ts';
import { printable } from './paths.ts';
import { loadPolicy, type Policy } from './policy/policy.ts';
import type { Workspace } from './roots.ts';
import { listProjectFiles } from './tree/listing.ts';

/** `path` is relative to the workspace's folder, with forward slashes. `text` is redacted. */
export type SourceFile = { path: string; text: string };
export type Withheld = { path: string; reason: string };

type FileRead = SourceFile | (Withheld & { flaw?: Flaw });

function read(policy: Policy, written: string): FileRead {
  const { name: path, real, refusal } = policy.locate(written);
  if (refusal) return { path, reason: refusal };
  const { bytes, flaw } = readContent(real);
  return flaw ? { path, reason: flaws[flaw], flaw } : { path, text: outbound(decodeText(bytes)) };
}

/** One file under the file policy, redacted. */
export function readSourceFile(
  workspace: Workspace,
  written: string,
  policy = loadPolicy(workspace),
): SourceFile {
  const reading = read(policy, written);
  if ('text' in reading) return reading;
  const name = printable(written);
  if (reading.flaw === 'missing') {
    throw new Failure('file-missing', `There is no file ${name} in ${workspace.folder}.`, {
      next: 'Check the path.',
    });
  }
  const remedies: Partial<Record<Flaw, string>> = {
    folder: `Name files, or a glob such as \`${reading.path || '.'}/**\`.`,
    undecodable: 'Save it as UTF-8, or leave it out.',
    large: 'Copy the part that matters into a smaller file.',
  };
  const code = reading.flaw === 'large' ? 'over-limit' : 'file-refused';
  throw new Failure(code, `${name} is refused: ${reading.reason}.`, {
    next: (reading.flaw && remedies[reading.flaw]) ?? 'Leave that file out.',
  });
}

/** A named file that is refused fails the request; one that only a glob matched is withheld. */
export async function readAttachments(
  workspace: Workspace,
  patterns: string[],
): Promise<{ files: SourceFile[]; withheld: Withheld[] }> {
  const policy = loadPolicy(workspace);
  const files = new Map<string, SourceFile>();
  const withheld = new Map<string, Withheld>();
  let listed: Set<string> | undefined;
  let bytes = 0;
  const keep = (reading: FileRead): void => {
    const { path } = reading;
    if (!('text' in reading)) withheld.set(path, { path, reason: reading.reason });
    else if (!files.has(path)) {
      files.set(path, reading);
      bytes += byteLength(reading.text);
      if (bytes > limits.attachedBytes) throw tooMuch();
    }
  };
  for (const pattern of patterns) {
    // `app/[id]/page.tsx` is a file's name before it is a glob.
    if (!isGlob(pattern) || pattern.includes('\0') || existsSync(policy.locate(pattern).real)) {
      keep(readSourceFile(workspace, pattern, policy));
      continue;
    }
    listed ??= new Set(await listProjectFiles(workspace.folder));
    for (const path of await expandGlob(workspace.folder, pattern, listed)) keep(read(policy, `./${path}`));
  }
  return { files: [...files.values()], withheld: [...withheld.values()] };
}

const tooMuch = (): Failure =>
  new Failure('over-limit', `The attachments are over the limit of ${formatSize(limits.attachedBytes)}.`, {
    next: 'Attach fewer. The model can ask for further files itself.',
  });
