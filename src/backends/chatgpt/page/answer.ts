import type { PageTools } from './tools.ts';

export type ShownAnswer = { html: string; model?: string };

/** The last answer to a question as plain HTML, with code and maths restored to their source. */
export function readAnswerHtml(page: PageTools, questionId: string): ShownAnswer | undefined {
  const question = page.one('question');
  const answer = page.one('answer');
  if (!question || !answer || page.getMessageId(question) !== questionId) return undefined;
  if (!(question.compareDocumentPosition(answer) & Node.DOCUMENT_POSITION_FOLLOWING)) return undefined;

  const copy = answer.cloneNode(true) as HTMLElement;
  const make = (tag: string, textContent: string, className = ''): HTMLElement =>
    Object.assign(document.createElement(tag), { textContent, className });
  // Newer pages keep the TeX in an attribute of a wrapper, and older ones in MathML inside `.katex`.
  for (const maths of copy.querySelectorAll<HTMLElement>('[data-math-source], .katex')) {
    const source =
      maths.dataset.mathSource ??
      maths.querySelector('annotation[encoding="application/x-tex"]')?.textContent;
    const fence = maths.closest('.katex-display') || maths.querySelector('.katex-display') ? '$$' : '$';
    const text = source ? `${fence}${source}${fence}` : (maths.textContent ?? '');
    maths.replaceWith(make(fence === '$$' ? 'p' : 'var', text));
  }
  for (const diagram of copy.querySelectorAll(page.selectors.diagram))
    diagram.replaceWith(make('p', '[A diagram is shown here. Open the chat to see it.]'));
  for (const decoration of copy.querySelectorAll(page.selectors.decoration)) decoration.remove();
  for (const block of copy.querySelectorAll(page.selectors.codeBlock)) {
    // CodeMirror has an element for each line, and no line breaks.
    const lines = [...block.querySelectorAll('.cm-line')].map((line) => line.textContent);
    const code = block.querySelector('code');
    const language = block.querySelector<HTMLElement>('[data-language]')?.dataset.language;
    const source = lines.length > 0 ? lines.join('\n') : ((code ?? block).textContent ?? '');
    const pre = make('pre', '');
    pre.append(make('code', source, language ? `language-${language}` : code?.className));
    block.replaceWith(pre);
  }
  for (const code of copy.querySelectorAll(page.selectors.inlineCode))
    code.replaceWith(make('code', code.textContent ?? ''));
  for (const bold of copy.querySelectorAll('[data-d-default-strong]'))
    bold.replaceWith(make('b', bold.textContent ?? ''));
  const model = answer.closest<HTMLElement>('[data-message-model-slug]')?.dataset.messageModelSlug;
  return { html: copy.innerHTML.replace(/[?&](amp;)?utm_source=chatgpt\.com(?=")/g, ''), model };
}
