import type { Completion } from '@codemirror/autocomplete';
import { isMap, isScalar, isSeq, parseDocument } from 'yaml';
import type { Value } from '../../../protocol/value.ts';

/** As much of JSON Schema as the definition's schema uses to say what may be written. */
export interface Schema {
  $ref?: string;
  definitions?: Record<string, Schema>;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  items?: Schema;
  const?: Value;
  enum?: Value[];
  examples?: Value[];
}

/** The keys or values that the schema allows at the cursor. */
export function completionsAt(root: Schema, syntax: 'json' | 'yaml', text: string, position: number) {
  const place = cursorPlace(syntax, text, position);
  const last = place?.path.at(-1);
  if (!place || !last || last === 'item') return undefined;
  const follow = (path: Descent[]) =>
    path.reduce(
      (at, descent) => descend(at, descent).flatMap((next) => variantsOf(root, next)),
      variantsOf(root, root),
    );
  const options =
    place.typing === 'value'
      ? follow(place.path).flatMap((schema) => valuesOf(schema, syntax, place))
      : keysOf(fitting(follow(place.path.slice(0, -1)), last.others), last.others, syntax, place);
  return { from: place.from, options: [...new Map(options.toReversed().map((each) => [each.label, each])).values()] };
}

function variantsOf(root: Schema, schema: Schema): Schema[] {
  const target = schema.$ref && root.definitions?.[schema.$ref.replace('#/definitions/', '')];
  const parts = [target || [], schema.anyOf ?? [], schema.oneOf ?? [], schema.allOf ?? []].flat();
  return [schema, ...parts.flatMap((part) => variantsOf(root, part))];
}

/** A step's kind is its first required key. Until one is written, the map may become any. */
function fitting(variants: Schema[], keys: string[]): Schema[] {
  const named = variants.filter(({ required: [kind] = [] }) => kind !== undefined && keys.includes(kind));
  return named.length > 0 ? named : variants;
}

function descend(variants: Schema[], descent: Descent): Schema[] {
  if (descent === 'item') return variants.flatMap(({ items }) => items ?? []);
  return fitting(variants, [descent.key, ...descent.others]).flatMap(({ properties, additionalProperties: any }) => {
    return properties?.[descent.key] ?? (typeof any === 'object' ? any : []);
  });
}

function keysOf(variants: Schema[], written: string[], syntax: string, { quoted, closed }: CursorPlace): Completion[] {
  const all = variants.flatMap(({ properties = {}, required = [] }) =>
    Object.entries(properties).map(([label, { description }]) => {
      const key = syntax === 'json' && !quoted ? `"${label}"` : label;
      const apply = quoted || closed ? key : `${key}: `;
      return { label, apply, info: description, boost: required.includes(label) ? 1 : 0 };
    }),
  );
  return all.filter(({ label }) => !written.includes(label)).sort((a, b) => b.boost - a.boost);
}

function valuesOf(schema: Schema, syntax: string, { quoted }: CursorPlace): Completion[] {
  const flags = schema.type === 'boolean' ? [true, false] : [];
  const values = schema.const === undefined ? (schema.enum ?? schema.examples ?? flags) : [schema.const];
  return values.map((value) => {
    const label = String(value);
    return { label, apply: syntax === 'json' && !quoted ? JSON.stringify(value) : label };
  });
}

const PLACEHOLDER = '__cursor__';

/** A step into a list, or into a map by `key`, whose other keys tell which kind of map it is. */
type Descent = 'item' | { key: string; others: string[] };

interface CursorPlace {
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
 * Finds the cursor in a half-written document. A placeholder takes the place of the word there, which makes the text
 * well-formed, and is then looked for. The YAML parser reads JSON too, and gets over most other slips.
 */
function cursorPlace(syntax: 'json' | 'yaml', text: string, position: number): CursorPlace | undefined {
  const [, quote = '', word = ''] = /("?)(\w*)$/.exec(text.slice(Math.max(0, position - 100), position)) ?? [];
  const from = position - word.length;
  const before = text.slice(0, from - quote.length);
  const after = text.slice(position).replace(quote ? /^\w*"?/ : /^\w*/, '');
  const typing = /:[ \t]*$/.test(before) ? 'value' : 'key';
  const closed = /^[ \t]*:/.test(after);
  const filler = typing === 'value' || closed ? '' : syntax === 'json' ? ': 0,' : ': 0';
  const mended = `${before}"${PLACEHOLDER}"${filler}${after}`;
  const { contents } = parseDocument(syntax === 'json' ? mended.replace(/^\s*\/\/.*/gm, '') : mended);
  const path = pathTo(contents);
  return path && { from, path, typing, quoted: quote !== '', closed };
}

function pathTo(node: unknown): Descent[] | undefined {
  if (isScalar(node)) return node.value === PLACEHOLDER ? [] : undefined;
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
