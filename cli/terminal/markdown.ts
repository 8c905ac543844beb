import { lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { escapeControls, paint } from './style.ts';
import { alignColumns } from './table.ts';

/** A model's Markdown, for a terminal. */
export const renderMarkdown = (markdown: string): string =>
  renderBlocks(lexer(escapeControls(markdown)), '\n\n');

const renderBlocks = (tokens: Token[], gap: string): string => tokens.map(render).filter(Boolean).join(gap);
const renderInline = (tokens: Token[]): string => tokens.map(render).join('');
const prefixLines = (text: string, first: string, rest = first): string =>
  first + text.replaceAll('\n', `\n${rest}`);

function render(anyToken: Token): string {
  const token = anyToken as MarkedToken;
  switch (token.type) {
    case 'space':
    case 'checkbox':
      return '';
    case 'heading':
      return paint(['bold', 'underline'], renderInline(token.tokens));
    case 'paragraph':
      return renderInline(token.tokens);
    case 'text':
      return token.tokens ? renderInline(token.tokens) : token.raw;
    case 'code':
      return prefixLines(paint('cyan', token.text), '    ');
    case 'blockquote':
      return prefixLines(renderBlocks(token.tokens, '\n\n'), paint('dim', '│ '));
    case 'list':
      return renderList(token);
    case 'table':
      return alignColumns([
        token.header.map((cell) => paint('bold', renderInline(cell.tokens))),
        ...token.rows.map((row) => row.map((cell) => renderInline(cell.tokens))),
      ]);
    case 'hr':
      return paint('dim', '─'.repeat(40));
    case 'strong':
      return paint('bold', renderInline(token.tokens));
    case 'em':
      return paint('italic', renderInline(token.tokens));
    case 'codespan':
      return paint('cyan', token.text);
    case 'link':
      return token.text === token.href
        ? token.raw
        : `${renderInline(token.tokens)} (${paint('underline', token.href)})`;
    default:
      return token.raw;
  }
}

function renderList({ items, ordered, start, loose }: Tokens.List): string {
  const lines = items.map((item, index) => {
    const bullet = ordered ? `${Number(start) + index}. ` : '• ';
    const box = item.task ? `[${item.checked ? 'x' : ' '}] ` : '';
    return prefixLines(box + renderBlocks(item.tokens, '\n'), bullet, ' '.repeat(bullet.length));
  });
  return lines.join(loose ? '\n\n' : '\n');
}
