import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Path, SyntaxListener, SyntaxReader } from './syntax.ts';

const STRAIGHT_QUOTES = 'Keys and text go in straight double quotes.';
const UNCLOSED = 'Close every { and [, and put a comma between entries.';
const ESCAPES = 'Write a backslash as \\\\, a line break as \\n and a tab as \\t.';

const EXPLANATIONS: Partial<Record<ReturnType<typeof printParseErrorCode>, [what: string, hint: string]>> = {
  InvalidSymbol: ['this is neither a value nor punctuation', STRAIGHT_QUOTES],
  InvalidNumberFormat: ['this number is malformed', 'Write it like 12 or 0.5, or put it in quotes.'],
  PropertyNameExpected: ['a key is missing', STRAIGHT_QUOTES],
  ValueExpected: ['a value is missing', 'Add the value, or remove a stray comma.'],
  ColonExpected: ['a colon is missing', 'Write entries as "key": value.'],
  CommaExpected: [
    'a comma is missing ahead of this',
    'Put a comma between entries. Inside text, write a quote as \\".',
  ],
  CloseBraceExpected: ['a closing } is missing', UNCLOSED],
  CloseBracketExpected: ['a closing ] is missing', UNCLOSED],
  EndOfFileExpected: ['there is more after the last closing bracket', 'A file holds one value.'],
  InvalidCommentToken: ['this is a comment', 'Remove it.'],
  UnexpectedEndOfComment: ['this comment never ends', 'Close it with */.'],
  UnexpectedEndOfString: ['this text has no closing quote', 'Close it on the same line; write a line break as \\n.'],
  InvalidUnicode: ['this text has a bad \\u escape', ESCAPES],
  InvalidEscapeCharacter: ['this text has a stray backslash', ESCAPES],
  InvalidCharacter: ['this text holds a control character', ESCAPES],
};

export const explainJsonError = (code: ParseError['error']) =>
  EXPLANATIONS[printParseErrorCode(code)] ?? ['it cannot be read here', UNCLOSED];

/** JSON, with comments and trailing commas. */
export const readJson: SyntaxReader = (text, listener) => {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  // Later errors mostly follow from the first.
  const [first] = errors;
  if (first) {
    const [what, hint] = explainJsonError(first.error);
    listener.finding({ severity: 'error', message: `This is not valid JSON: ${what}.`, hint }, first.offset);
    return undefined;
  }
  if (!tree) return null;
  walk(tree, [], text, listener);
  return getNodeValue(tree);
};

function walk(node: Node, path: Path, text: string, listener: SyntaxListener): void {
  if (node.type === 'number') {
    const written = text.slice(node.offset, node.offset + node.length);
    Object.assign(node, { value: listener.number(node.value, written, node.offset) });
  }
  node.children?.forEach((child, index) => {
    const [key, value] = child.type === 'property' ? (child.children ?? []) : [undefined, child];
    const childPath = [...path, key ? String(key.value) : index];
    listener.entry(childPath, child.offset);
    if (value) walk(value, childPath, text, listener);
  });
}
