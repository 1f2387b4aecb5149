import { isMap, isScalar, isSeq, parseDocument } from 'yaml';

const MARK = '__cursor__';

/** A step into a list, or into a map by `key`, whose other keys tell which kind of map it is. */
export type Descent = 'item' | { key: string; others: string[] };

export interface CursorPlace {
  /** Where the word at the cursor begins. */
  from: number;
  /** The path to the cursor. It ends at the key that is being typed, or whose value is being typed. */
  path: Descent[];
  typing: 'key' | 'value';
  quoted: boolean;
  /** The key has its colon already. */
  closed: boolean;
}

/**
 * Where in a half-written document the cursor is. The word there is replaced by a mark that makes it well-formed, and
 * the mark is then looked for. The YAML parser reads JSON too, and gets over most other slips.
 */
export function cursorPlace(syntax: 'json' | 'yaml', text: string, position: number): CursorPlace | undefined {
  const [, quote = '', word = ''] = /("?)(\w*)$/.exec(text.slice(Math.max(0, position - 100), position)) ?? [];
  const from = position - word.length;
  const before = text.slice(0, from - quote.length);
  const after = text.slice(position).replace(quote ? /^\w*"?/ : /^\w*/, '');
  const typing = /:[ \t]*$/.test(before) ? 'value' : 'key';
  const closed = /^[ \t]*:/.test(after);
  const filler = typing === 'value' || closed ? '' : syntax === 'json' ? ': 0,' : ': 0';
  const mended = `${before}"${MARK}"${filler}${after}`;
  const { contents } = parseDocument(syntax === 'json' ? mended.replace(/^\s*\/\/.*/gm, '') : mended);
  const path = pathTo(contents);
  return path && { from, path, typing, quoted: quote !== '', closed };
}

function pathTo(node: unknown): Descent[] | undefined {
  if (isScalar(node)) return node.value === MARK ? [] : undefined;
  if (isSeq(node)) {
    const rest = node.items.map(pathTo).find(Boolean);
    return rest && ['item', ...rest];
  }
  if (!isMap(node)) return undefined;
  const keys = node.items.map(({ key }) => String(key));
  for (const [index, pair] of node.items.entries()) {
    const rest = pathTo(pair.key) ?? pathTo(pair.value);
    if (rest) return [{ key: String(pair.key), others: keys.toSpliced(index, 1) }, ...rest];
  }
  return undefined;
}
