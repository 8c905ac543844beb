import type { PageTools, Point } from './tools.ts';

export type Composer = { draft: string; attachments: number; uploading: boolean };
export type SendState = 'altered' | 'missing' | 'disabled' | 'covered';
type Watched = Document & { dualbrainSend?: { token: string; pressed: boolean } };

export const readComposer = (page: PageTools): Composer => ({
  draft: page.draft(),
  attachments: page.all('attachment').length,
  uploading: page.one('uploading') !== undefined,
});

/** Puts text in the editor in one edit. Typing costs time for each line, and pasting drops blank lines. */
export function insertText(page: PageTools, text: string, where: 'instead' | 'after'): void {
  const editor = page.one('editor');
  if (!editor) return;
  editor.focus();
  if (where === 'instead') getSelection()?.selectAllChildren(editor);
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('\n', '<br>');
  const html = `<span data-prompt-literal-paste style="white-space:pre-wrap">${escaped}</span>`;
  if (text === '') document.execCommand('delete');
  else document.execCommand('insertHTML', false, html);
}

/**
 * Gives the form a file, as its file dialog would, and says whether it has an input for one. The bytes are passed in
 * because a snap, a flatpak or a Chrome outside WSL cannot read our paths.
 */
export function addFile(page: PageTools, name: string, type: string, base64: string): boolean {
  // The input is hidden, so `page.one` would not find it.
  const input = [...document.querySelectorAll<HTMLInputElement>(page.selectors.fileInput)].findLast(
    (candidate) => !candidate.closest(page.selectors.inactivePage),
  );
  if (!input) return false;
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const transfer = new DataTransfer();
  transfer.items.add(new File([bytes], name, { type }));
  input.files = transfer.files;
  input.dispatchEvent(new Event('change', { bubbles: true }));
  return true;
}

export function removeAttachments(page: PageTools): void {
  for (const chip of page.all('attachment'))
    chip.querySelector<HTMLElement>(page.selectors.removeAttachment)?.click();
}

/** Where to click Send, provided that the composer holds this text, this many attachments, and nothing else. */
export function locateSend(page: PageTools, text: string, attachments: number): Point | SendState {
  // The editor may show a run of spaces as no-break spaces.
  const plain = (draft: string): string => draft.replaceAll('\u00a0', ' ').trim();
  if (page.all('attachment').length !== attachments || plain(page.draft()) !== plain(text)) return 'altered';
  const send = page.one('send');
  if (!send || send.matches(page.selectors.stop)) return 'missing';
  if (send.matches(':disabled, [aria-disabled="true"]')) return 'disabled';
  return page.findClickPoint(send) ?? 'covered';
}

/** Has the page remember whether anything is pressed from now on, for a worker that comes after a crash. */
export function watchForPress(_page: PageTools, token: string): void {
  const watch = { token, pressed: false };
  (document as Watched).dualbrainSend = watch;
  for (const type of ['pointerdown', 'keydown', 'submit']) {
    addEventListener(type, () => (watch.pressed = true), { capture: true, once: true });
  }
}

/** Gives nothing if this is no longer the page that was watched. */
export function wasPressed(_page: PageTools, token: string): boolean | undefined {
  const watch = (document as Watched).dualbrainSend;
  return watch?.token === token ? watch.pressed : undefined;
}

/** Says whether the watched page is unpressed. If so, a dead worker's click that is still on its way will do nothing. */
export function cancelPendingPress(_page: PageTools, token: string): boolean {
  const watch = (document as Watched).dualbrainSend;
  if (watch?.token !== token || watch.pressed) return false;
  const swallow = (event: Event): void => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ['pointerdown', 'click']) addEventListener(type, swallow, { capture: true, once: true });
  return true;
}
