import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { plural } from '../../core/text.ts';
import type { BackendTurn } from '../backend.ts';
import type { Tab } from './browser/tab.ts';
import { notReady, selectorNotFound } from './failures.ts';
import { addFile, readComposer } from './page/composer.ts';

/** The page shows that it is uploading about 2.5 s late, and ignores Send until it has finished. */
const BUSY_MARK_MS = 4_000;
const UPLOAD_MS = 120_000;

/** Attaches the message's pictures, and waits until the page has uploaded them. */
export async function uploadPictures(tab: Tab, turn: BackendTurn): Promise<void> {
  const { pictures } = turn;
  await turn.report({ phase: `uploading ${plural(pictures.length, 'picture')}` });
  for (const { file, mediaType } of pictures) {
    const added = await tab.call(addFile, basename(file), mediaType, readFileSync(file, 'base64'));
    if (!added) throw selectorNotFound('fileInput');
  }
  await tab.until(BUSY_MARK_MS, async () => (await tab.call(readComposer))?.uploading);
  const composer = await tab.until(UPLOAD_MS, async () => {
    const seen = await tab.call(readComposer);
    return seen?.uploading === false && seen;
  });
  if (!composer)
    throw notReady(`ChatGPT did not finish uploading in ${UPLOAD_MS / 1000} s.`, 'Check the network');
  if (composer.attachments === pictures.length) return;
  throw notReady(
    `ChatGPT took ${composer.attachments} of ${plural(pictures.length, 'picture')}. The account may have reached its limit on uploads.`,
  );
}
