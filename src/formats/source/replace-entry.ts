import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { isAlias, isCollection, isNode, Lexer, parseDocument } from 'yaml';
import { isMap, type Value } from '../../protocol/value.ts';
import { parseSource } from './parse-source.ts';
import type { Path } from './syntax.ts';

/** Where a value is written, and the comments that stand inside it. */
interface Span {
  start: number;
  end: number;
  comments: string[];
}

/**
 * A JSON or YAML text with one value replaced. The rest stays as it was typed, and so do the comments within the old
 * value. Undefined if the value cannot be changed on its own, as when a merge key brings it in.
 */
export function replaceEntry(file: string, text: string, path: Path, value: Value): string | undefined {
  const isYaml = /\.ya?ml$/i.test(file);
  const span = (isYaml ? spanInYaml : spanInJson)(text, path);
  if (!span) return undefined;
  const { start, end, comments } = span;
  const line = text.slice(text.lastIndexOf('\n', start - 1) + 1, start);
  const indent = ' '.repeat(line.trim() === '' ? line.length : line.search(/[^\s-]/) + 2);
  const lead = comments.map((comment) => `${comment}${text.includes('\r\n') ? '\r\n' : '\n'}${indent}`).join('');
  // A YAML list may stand at its key's own indentation, where nothing else may.
  const shift = isYaml && text[start] === '-' ? '  ' : '';
  const written = shift + lead.replaceAll('\n', `\n${shift}`) + oneLine(value, isYaml);
  const edited = text.slice(0, start) + written + text.slice(end);
  return isDeepStrictEqual(entryAt(parseSource(file, edited).value, path), value) ? edited : undefined;
}

export function entryAt(value: Value | undefined, [first, ...rest]: Path): Value | undefined {
  if (first === undefined) return value;
  if (Array.isArray(value)) return typeof first === 'number' ? entryAt(value[first], rest) : undefined;
  return isMap(value) && Object.hasOwn(value, first) ? entryAt(value[first], rest) : undefined;
}

function spanInYaml(text: string, path: Path): Span | undefined {
  const document = parseDocument(text, { uniqueKeys: false });
  let node: unknown = document.contents;
  for (const key of path) {
    const outer = isAlias(node) ? node.resolve(document) : node;
    node = isCollection(outer) ? outer.get(key, true) : undefined;
  }
  if (!isNode(node) || !node.range) return undefined;
  const [start, reach] = node.range;
  const written = text.slice(start, reach).trimEnd();
  const tokens = isCollection(node) ? [...new Lexer().lex(written)] : [];
  return { start, end: start + written.length, comments: tokens.filter((token) => token.startsWith('#')) };
}

const STRING_OR_COMMENT = /"(?:[^"\\]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\//g;

function spanInJson(text: string, path: Path): Span | undefined {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const node = tree && findNodeAtLocation(tree, [...path]);
  if (!node) return undefined;
  const [start, end] = [node.offset, node.offset + node.length];
  const tokens = text.slice(start, end).match(STRING_OR_COMMENT) ?? [];
  return { start, end, comments: tokens.filter((token) => token.startsWith('/')) };
}

/** What an editor would hide or take for a line break is written as an escape, which JSON and YAML share. */
const UNSEEN = /[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g;
const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Every text is put in quotes. */
function oneLine(value: Value, isYaml: boolean): string {
  if (Array.isArray(value)) return `[${value.map((item) => oneLine(item, isYaml)).join(', ')}]`;
  if (!isMap(value)) return JSON.stringify(value).replace(UNSEEN, escaped);
  const keyOf = (key: string) => (isYaml && /^[a-z]\w*$/i.test(key) ? key : JSON.stringify(key));
  const entries = Object.entries(value).map(([key, item]) => `${keyOf(key)}: ${oneLine(item, isYaml)}`);
  return `{ ${entries.join(', ')} }`;
}
