// The functions of this folder run in the page. Each is sent as text, so it can use only its arguments.
import type { Selectors } from '../selectors.ts';

export type Point = { x: number; y: number };

export type PageTools = {
  selectors: Selectors;
  /** The matches that the user can see. */
  all(name: keyof Selectors): HTMLElement[];
  one(name: keyof Selectors): HTMLElement | undefined;
  /** Where to click an element, unless something covers it. */
  findClickPoint(element: Element | null | undefined): Point | undefined;
  /** The id of a question's message, or a placeholder until the site has taken it. */
  getMessageId(question: HTMLElement): string | undefined;
  draft(): string;
};

export function createPageTools(selectors: Selectors): PageTools {
  const page: PageTools = {
    selectors,
    all: (name) =>
      [...document.querySelectorAll<HTMLElement>(selectors[name])].filter(
        (element) =>
          !element.closest(selectors.inactivePage) && element.checkVisibility({ visibilityProperty: true }),
      ),
    one: (name) => page.all(name).at(-1),
    findClickPoint(element) {
      if (!element) return undefined;
      element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
      const box = element.getBoundingClientRect();
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      return element.contains(document.elementFromPoint(x, y)) ? { x, y } : undefined;
    },
    getMessageId: ({ dataset }) => dataset.turnKey ?? dataset.messageId,
    // `innerText` doubles the breaks between paragraphs, and a link preview brings a style sheet.
    draft() {
      const textOf = (node: Node): string => {
        if (!(node instanceof Element)) return node.nodeValue ?? '';
        if (node.matches('style, .ProseMirror-trailingBreak')) return '';
        return node.matches('br') ? '\n' : [...node.childNodes].map(textOf).join('');
      };
      return [...(page.one('editor')?.childNodes ?? [])].map(textOf).join('\n');
    },
  };
  return page;
}

export function waitForMutation(_page: PageTools, limitMs: number): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      observer.disconnect();
      resolve();
    };
    const observer = new MutationObserver(done);
    observer.observe(document, { subtree: true, childList: true, attributes: true });
    setTimeout(done, limitMs);
  });
}

export const findClickPoint = (page: PageTools, name: keyof Selectors): Point | undefined =>
  page.findClickPoint(page.one(name));

export function listMatchingSelectors(page: PageTools): string[] {
  return (Object.keys(page.selectors) as (keyof Selectors)[]).filter((name) => page.one(name));
}
