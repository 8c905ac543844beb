import { lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { escapeControls, paint } from './style.ts';
import { alignColumns } from './table.ts';

/** A model's Markdown, for a terminal. */
export const renderMarkdown = (markdown: string): string => blocks(lexer(escapeControls(markdown)), '\n\n');

const blocks = (tokens: Token[], gap: string): string => tokens.map(render).filter(Boolean).join(gap);
const inline = (tokens: Token[]): string => tokens.map(render).join('');
const prefixed = (text: string, first: string, rest = first): string =>
  first + text.replaceAll('\n', `\n${rest}`);

function render(anyToken: Token): string {
  const token = anyToken as MarkedToken;
  switch (token.type) {
    case 'space':
    case 'checkbox':
      return '';
    case 'heading':
      return paint(['bold', 'underline'], inline(token.tokens));
    case 'paragraph':
      return inline(token.tokens);
    case 'text':
      return token.tokens ? inline(token.tokens) : token.raw;
    case 'code':
      return prefixed(paint('cyan', token.text), '    ');
    case 'blockquote':
      return prefixed(blocks(token.tokens, '\n\n'), paint('dim', '│ '));
    case 'list':
      return renderList(token);
    case 'table':
      return alignColumns([
        token.header.map((cell) => paint('bold', inline(cell.tokens))),
        ...token.rows.map((row) => row.map((cell) => inline(cell.tokens))),
      ]);
    case 'hr':
      return paint('dim', '─'.repeat(40));
    case 'strong':
      return paint('bold', inline(token.tokens));
    case 'em':
      return paint('italic', inline(token.tokens));
    case 'codespan':
      return paint('cyan', token.text);
    case 'link':
      return token.text === token.href
        ? token.raw
        : `${inline(token.tokens)} (${paint('underline', token.href)})`;
    default:
      return token.raw;
  }
}

function renderList({ items, ordered, start, loose }: Tokens.List): string {
  const lines = items.map((item, index) => {
    const bullet = ordered ? `${Number(start) + index}. ` : '• ';
    const box = item.task ? `[${item.checked ? 'x' : ' '}] ` : '';
    return prefixed(box + blocks(item.tokens, '\n'), bullet, ' '.repeat(bullet.length));
  });
  return lines.join(loose ? '\n\n' : '\n');
}
