import type { Template } from '../template.ts';
import { ExpressionError, shorten } from './cel/expression-error.ts';

const LITERAL_HINT = `To write the braces themselves, use {{ '{{' }}.`;

/**
 * Finds the `{{ expressions }}` in a string. Their syntax is left to `checkExpression`.
 *
 * @param mapLiteral Rewrites each stretch of text between expressions.
 * @throws ExpressionError if an expression is empty or never closed.
 */
export function parseText(text: string, mapLiteral = (literal: string) => literal): Template {
  const parts: (string | { expr: string })[] = [];
  let position = 0;
  for (let open = text.indexOf('{{'); open >= 0; open = text.indexOf('{{', position)) {
    const close = findClose(text, open);
    const expr = text.slice(open + 2, close).trim();
    if (!expr) throw new ExpressionError(`There is no expression between {{ and }}. ${LITERAL_HINT}`);
    if (open > position) parts.push(mapLiteral(text.slice(position, open)));
    parts.push({ expr });
    position = close + 2;
  }
  if (position < text.length) parts.push(mapLiteral(text.slice(position)));

  const [first = ''] = parts;
  if (parts.length > 1) return { text: parts };
  return typeof first === 'string' ? { value: first } : first;
}

/** The position of the `}}` that lies outside every string and map literal. */
function findClose(text: string, open: number): number {
  const unclosed = (what: string) =>
    new ExpressionError(`${what} is never closed in: ${shorten(text.slice(open))}. ${LITERAL_HINT}`);
  let depth = 0;
  for (let position = open + 2; position < text.length; position++) {
    const character = text[position];
    if (character === '"' || character === "'") {
      position = findStringEnd(text, position, character);
      if (position < 0) throw unclosed(`The quote ${character}`);
    } else if (character === '{') depth++;
    else if (character === '}' && depth > 0) depth--;
    else if (text.startsWith('}}', position)) return position;
  }
  throw unclosed('{{');
}

/** The position of a string literal's last character, or -1. */
function findStringEnd(text: string, start: number, quote: string): number {
  const delimiter = text.startsWith(quote.repeat(3), start) ? quote.repeat(3) : quote;
  for (let position = start + delimiter.length; position < text.length; position++) {
    if (text[position] === '\\') position++;
    else if (text.startsWith(delimiter, position)) return position + delimiter.length - 1;
  }
  return -1;
}
