import { classic, does, element, label, post } from './common.js';
import { createEditor, serialise } from './editor.js';

const USERS_DRAFT = 'Dear landlord,\n\nthe boiler is still broken.';
export const STOP_ICON =
  '<svg class="icon-primary-action" width="16" height="16"><path d="M4.5 5.75H14V14z"/></svg>';

/** The form, with its editor, its attachments and the button that is Voice, Send or Stop. */
export function createComposer({ onSend, onStop }) {
  const mark = does('renamed-composer')
    ? 'data-prompt-box'
    : classic
      ? 'data-type="unified-composer"'
      : 'data-chatgpt-composer';
  const form =
    element(`<form ${mark}>${classic ? '<textarea name="prompt-textarea" style="display:none"></textarea>' : ''}
    <input type="file" accept="image/*,video/*" hidden><input type="file" hidden><div data-composer-attachments></div><div class="editor"></div><button></button></form>`);
  const [chips, place, button] = ['[data-composer-attachments]', '.editor', 'button'].map((part) =>
    form.querySelector(part),
  );
  // Drafts come back, even in a new chat.
  const draftKey = () => `draft:${location.pathname}`;
  const editor = createEditor(
    place,
    does('leftover-draft') ? USERS_DRAFT : (localStorage[draftKey()] ?? ''),
    onEdit,
  );
  let answering = false;
  let restoreLate = does('late-draft');

  function onEdit(before) {
    if (does('paste-becomes-file') && editor.text.length - before.length > 5_000) {
      editor.text = before;
      attach('Pasted text(20261124-215438).txt');
    }
    if (restoreLate) editor.text = `${USERS_DRAFT}\n${editor.text}`;
    restoreLate = false;
    localStorage[draftKey()] = editor.text;
    draw();
  }

  function attach(name) {
    const chip =
      element(`<span class="group/composer-attachment"><button type="button" class="composer-attachment-surface"
      aria-label="${name}">▤</button><button type="button" aria-label="${label('Remove', '移除')} ${name}">×</button></span>`);
    chip.lastElementChild.onclick = () => chip.remove();
    chips.append(chip);
    return chip;
  }

  // The busy mark comes late, and Send is ignored for all of the upload.
  let uploads = 0;
  form.querySelector('input:not([accept])').onchange = async ({
    target: {
      files: [file],
    },
  }) => {
    if (does('upload-limit')) return;
    const chip = attach(file.name.replace('.', '(1).'));
    uploads++;
    await new Promise((resolve) => setTimeout(resolve, does('slow-upload') ? 2_500 : 100));
    chip.ariaBusy = 'true';
    const data = btoa(String.fromCharCode(...new Uint8Array(await file.arrayBuffer())));
    await post('/stand-in/upload', { name: chip.firstElementChild.ariaLabel, type: file.type, data });
    chip.ariaBusy = null;
    uploads--;
  };

  function draw() {
    const { length } = editor.text;
    const role = answering ? 'stop' : length > 0 ? 'send' : 'voice';
    button.type = role === 'send' && !classic ? 'submit' : 'button';
    button.innerHTML = role === 'stop' && !classic ? STOP_ICON : '●';
    button.ariaLabel = {
      stop: label('Stop', '停止'),
      send: label('Send', '发送'),
      voice: label('Start Voice', '语音'),
    }[role];
    button.disabled =
      role === 'send' && (does('limit-before-send') || (does('free-plan') && length > 139_300));
    if (classic) button.dataset.testid = `${role}-button`;
  }

  button.onclick = (event) => {
    event.preventDefault();
    if (answering) return onStop();
    const draft = editor.text;
    if (draft === '' || uploads > 0 || does('ignored-click')) return undefined;
    const attachments = [...chips.children].map((chip) => ({ name: chip.firstElementChild.ariaLabel }));
    const asFile = does('file-at-send') && draft.length > 10_000;
    if (asFile) attachments.push({ name: 'Pasted text.txt' });
    editor.text = '';
    chips.replaceChildren();
    localStorage.removeItem(draftKey());
    return onSend(asFile ? '' : serialise(draft), attachments);
  };

  if (does('leftover-draft')) attach('lease.pdf');
  draw();
  return {
    form,
    set answering(value) {
      answering = value;
      draw();
    },
  };
}
