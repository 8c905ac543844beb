import type { PageTools, Point } from './tools.ts';

export type PageState = {
  url: string;
  loaded: boolean;
  signedOut: boolean;
  challenge: boolean;
  rateLimited: boolean;
  editor: boolean;
  pendingEditor: boolean;
  /** Stop is showing. */
  answering: boolean;
  lastQuestionId: string | undefined;
  /** The last question's answer is shown as finished. */
  finished: boolean;
  connectionLost: boolean;
  /** The words of an error shown after the last question. They are quoted, never matched. */
  error: string | undefined;
  dialog: string | undefined;
};

export function readPageState(page: PageTools): PageState {
  const question = page.one('question');
  const afterQuestion = (element: Element): boolean =>
    !question || Boolean(question.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING);
  const answering = page.one('stop') !== undefined;
  const error = page
    .all('replyError')
    // A banner beside a running reply is not about it.
    .filter((alert) => !answering || alert.closest(page.selectors.turn))
    // An alert of one pixel is for screen readers.
    .findLast(
      (alert) => afterQuestion(alert) && alert.offsetWidth > 1 && !alert.closest(page.selectors.answer),
    );
  const editor = page.one('editor') !== undefined;
  // The same script holds the session's credentials, so nothing but this one fact leaves the page.
  const bootstrap = document.querySelector('script#client-bootstrap')?.textContent ?? '';
  return {
    url: location.href,
    loaded: document.readyState === 'complete',
    signedOut: page.one('signedOut') !== undefined || /"authStatus"\s*:\s*"logged_out"/.test(bootstrap),
    challenge: !editor && document.querySelector(page.selectors.challenge) !== null,
    rateLimited: page.one('rateLimit') !== undefined,
    editor,
    pendingEditor: page.one('pendingEditor') !== undefined,
    answering,
    lastQuestionId: question && page.getMessageId(question),
    finished:
      question !== undefined &&
      [...document.querySelectorAll(page.selectors.finished)].some(
        (mark) => afterQuestion(mark) && !mark.closest(page.selectors.inactivePage),
      ),
    connectionLost: page.one('connectionLost') !== undefined,
    error: (error?.matches('button') ? error.parentElement : error)?.innerText.slice(0, 300),
    dialog: page.one('dialog')?.innerText.slice(0, 300),
  };
}

/** The Chat/Work switch, if the page has one: whether it is on Chat, and where to click for that. */
export function readModeSwitch(page: PageTools): { onChat: boolean; chat: Point | undefined } | undefined {
  const options = page.all('modeOption').filter((option) => !option.closest(page.selectors.turn));
  const groupOf = (option: Element): Element | null => option.closest('[role="group"], [role="radiogroup"]');
  const isOn = (option: Element): boolean =>
    option.matches('[aria-pressed="true"], [aria-checked="true"], [data-state="on"]');
  // Toggles such as Think come in groups too, but a switch has two options and exactly one on.
  const pair = options.filter((option) => {
    const group = options.filter((other) => groupOf(other) === groupOf(option));
    return group.length === 2 && group.filter(isOn).length === 1;
  });
  const chat = pair.find(({ dataset }) => dataset.tppToggleValue === 'chatgpt') ?? pair[0];
  if (!chat) return undefined;
  const onChat = isOn(chat);
  return { onChat, chat: onChat ? undefined : page.findClickPoint(chat) };
}
