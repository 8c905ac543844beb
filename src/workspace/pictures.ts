import { existsSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { Failure } from '../core/failure.ts';
import { formatSize, KIB } from '../core/text.ts';
import { flaws, readContent } from './content.ts';
import { realFolder } from './folders.ts';
import { isGlob } from './glob.ts';
import { isInside, printable, realPath } from './paths.ts';
import { loadPolicy, type Located } from './policy/policy.ts';
import type { Workspace } from './roots.ts';

export type PictureFile = { path: string; mediaType: string; bytes: Buffer };

/** Claude's limit, which is the lowest of the services'. */
const PICTURE_BYTES = 5 * KIB * KIB;

/** How each format's first 12 bytes look, in hex. A file's name does not prove that it is a picture. */
const signatures: Record<string, RegExp> = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/webp': /^52494646.{8}57454250/,
};

/** Whether an attachment names one picture. What a glob finds is never sent as a picture. */
export function namesPicture(workspace: Workspace | undefined, written: string): boolean {
  if (written.startsWith('!') || !/\.(png|jpe?g|webp)$/i.test(written)) return false;
  // `shot (1).png` and `app/[id]/icon.png` are names of files before they are globs.
  return (
    !isGlob(written) || (workspace !== undefined && existsSync(loadPolicy(workspace).locate(written).real))
  );
}

/** One picture under the file policy. `hostFolder` is where the host keeps this conversation's screenshots. */
export function readPicture(workspace: Workspace, written: string, hostFolder?: string): PictureFile {
  const { name: path, real, refusal } = locatePicture(workspace, written, hostFolder);
  const refuse = (reason: string): Failure =>
    new Failure('file-refused', `${printable(written)} is refused: ${reason}.`, {
      next: 'Leave that file out.',
    });
  if (refusal) throw refuse(refusal);

  const { bytes, flaw } = readContent(real);
  if (flaw === 'missing') {
    throw new Failure('file-missing', `There is no file ${printable(written)} in the workspace.`, {
      next: `Check the path, which starts from ${workspace.folder}.`,
    });
  }
  // Of a very large file only the start is read, so the size has to come from the file system.
  if (bytes.length > 0 && statSync(real).size > PICTURE_BYTES) {
    throw new Failure(
      'over-limit',
      `${printable(written)} is over the limit of ${formatSize(PICTURE_BYTES)} for a picture.`,
      {
        next: 'Crop it, scale it down, or save it as JPEG.',
      },
    );
  }
  if (flaw && flaw !== 'binary') throw refuse(flaws[flaw]);
  const start = bytes.toString('hex', 0, 12);
  const mediaType = Object.keys(signatures).find((type) => signatures[type]?.test(start));
  if (mediaType === undefined) throw refuse('its content is not PNG, JPEG or WebP');
  return { path, mediaType, bytes };
}

function locatePicture(workspace: Workspace, written: string, hostFolder: string | undefined): Located {
  const folder = hostFolder && realFolder(hostFolder);
  const isHosts = folder && isAbsolute(written) && isInside(folder, realPath(written));
  return loadPolicy(isHosts ? { root: folder, folder } : workspace).locate(written);
}
