import { classic, does, element, misstep, post } from './common.js';
import { createComposer, STOP_ICON } from './composer.js';
import { choices, modeSwitch, picker, toggles } from './controls.js';
import { followTurn, loadHistory } from './network.js';
import { addTurn, thread } from './thread.js';

const EFFORTS = ['none', 'standard', 'extended', 'max', 'pro'];
const LATE_MS = 1_200;

const project = /^\/g\/[^/]+/.exec(location.pathname)?.[0] ?? '';
const temporary = location.search.includes('temporary-chat=true');
let conversationId = /\/c\/([^/]+)/.exec(location.pathname)?.[1];
let current;

const composer = createComposer({ onSend: send, onStop: () => post('/stand-in/stop', { id: current.id }) });
const modes = modeSwitch();
const showAddress = (id) => temporary || history.replaceState(null, '', `${project}/c/${id}`);

async function send(text, attachments) {
  const turn = (current = addTurn(crypto.randomUUID(), text));
  composer.answering = true;
  modes.remove();
  if (!conversationId) showAddress(`${classic ? 'WEB:' : 'local-chatgpt%3A'}${crypto.randomUUID()}`);
  const request = {
    action: 'next',
    model: choices.model,
    thinking_effort: EFFORTS[choices.effort],
    conversation_id: conversationId,
    gizmo_id: /g-p-[0-9a-f]+/.exec(project)?.[0],
    history_and_training_disabled: temporary || undefined,
    messages: [
      {
        id: turn.id,
        author: { role: 'user' },
        content: { content_type: 'text', parts: [text] },
        metadata: { attachments },
      },
    ],
    supported_encodings: ['v1'],
  };
  if (choices.mode === 'work' && !conversationId) await misstep('Send in Work mode');
  await post('/backend-api/f/conversation/prepare');
  let response = await post('/backend-api/f/conversation', request);
  if (response.status === 401 && does('expired-token'))
    response = await post('/backend-api/f/conversation', request);
  if (response.ok) {
    await followTurn(response, conversationId, (id) => {
      conversationId = id;
      turn.accept();
      if (!does('provisional-url')) showAddress(id);
    });
    await turn.finish();
  } else {
    await response.text();
    turn.fail();
  }
  composer.answering = false;
}

async function showHistory() {
  const { messages, busy, status } = await loadHistory(conversationId);
  if (status === 429 && classic) {
    document.body.append(
      element(
        '<div role="dialog" data-testid="modal-conversation-history-rate-limit">Too many requests</div>',
      ),
    );
  }
  const turns = messages
    .filter(({ author }) => author.role === 'user')
    .map(({ id, content }) => addTurn(id, content.parts[0]));
  for (const turn of turns) turn.accept();
  current = turns.at(-1);
  composer.answering = Boolean(busy);
  if (busy) await followTurn(undefined, conversationId);
  await current?.finish();
  composer.answering = false;
}

function mountControls() {
  composer.form.lastElementChild.before(picker());
  if (!conversationId) composer.form.before(does('no-mode-switch') ? toggles() : modes);
}

function mount(main) {
  main.replaceChildren(thread, composer.form);
  if (does('late-controls')) setTimeout(mountControls, LATE_MS);
  else mountControls();
  if (does('dialog'))
    document.body.append(
      element(
        '<div role="dialog">We have updated our terms.<button data-misstep="Accept">Close</button></div>',
      ),
    );
  if (conversationId) void showHistory();
}

const hiddenPage = () =>
  element(`<div data-app-shell-active-page="false" style="display:none"><div data-turn-key="${crypto.randomUUID()}"></div>
    <form data-chatgpt-composer><div class="ProseMirror" contenteditable="true"><p>An old draft</p></div>
    <button type="submit">↑</button><button type="button">${STOP_ICON}</button></form></div>`);

const page = element(
  classic
    ? '<div><main></main></div>'
    : '<div data-app-shell-active-page="true"><main data-app-shell-main-surface></main></div>',
);
const main = page.firstElementChild;
document.body.append(
  element('<nav><a data-misstep="A chat in the sidebar">How to close, stop and send</a></nav>'),
  page,
);
if (does('hidden-page')) {
  page.before(hiddenPage());
  page.after(hiddenPage());
}
void post('/backend-api/conversation/init').then((response) => response.text());
if (does('cold-start')) {
  main.append(
    element(
      classic
        ? '<form data-type="unified-composer"><textarea name="prompt-textarea"></textarea></form>'
        : '<textarea id="pending-home-input"></textarea>',
    ),
  );
  main.oninput = ({ target }) =>
    target.matches('textarea') && misstep('Typing into the stand-in for the editor');
  setTimeout(mount, LATE_MS, main);
} else mount(main);
