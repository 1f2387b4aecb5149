import {
  type ErrorCode,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseDocument,
  type Scalar,
  type YAMLError,
} from 'yaml';
import { isLongId } from '../../protocol/exact-json.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Path, SyntaxListener, SyntaxReader } from './syntax.ts';
import { meaningOf, readsOtherwise } from './yaml-numbers.ts';

const QUOTE_IT = 'Check the indentation, and put text in quotes if it starts with {{ or holds ": " or " #".';

const EXPLANATIONS: Partial<Record<ErrorCode, { what?: string; hint: string }>> = {
  TAB_AS_INDENT: { hint: 'Indent with spaces.' },
  MULTIPLE_DOCS: { what: 'a second document starts here', hint: 'Keep one document in each file.' },
  BAD_DQ_ESCAPE: { hint: 'In double quotes, write a backslash as \\\\. Or use single quotes.' },
  TAG_RESOLVE_FAILED: { hint: 'Put text that starts with ! in quotes.' },
};

export const readYaml: SyntaxReader = (text, listener) => {
  const document = parseDocument(text, { merge: true, uniqueKeys: false, prettyErrors: false, logLevel: 'error' });
  // An unknown tag is a mere warning to the parser, which would drop the first word of `text: !important news`.
  const first = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (first) {
    report(first, listener);
    return undefined;
  }
  return walk(document.contents, [], listener) ? document.toJS({ maxAliasCount: LIMITS.yamlAliases }) : undefined;
};

function report({ code, message, pos }: YAMLError, listener: SyntaxListener): void {
  const { what = message, hint = QUOTE_IT } = EXPLANATIONS[code] ?? {};
  listener.finding({ severity: 'error', message: `This is not valid YAML: ${what}.`, hint }, pos[0]);
}

const offsetOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined) ?? 0;

/** Tells the listener of each entry under `node`. Returns false if a key is not plain text. */
function walk(node: unknown, path: Path, listener: SyntaxListener, parent?: unknown): boolean {
  const enter = (key: string | number, start: unknown, value: unknown) => {
    listener.entry([...path, key], offsetOf(start));
    return walk(value, [...path, key], listener, node);
  };
  if (isScalar(node) && readsOtherwise(node)) keepAsTyped(node, path, parent, listener);
  if (isScalar(node) && typeof node.value === 'number') {
    node.value = listener.number(node.value, node.source ?? '', offsetOf(node));
  }
  if (isScalar(node) && node.type === 'PLAIN' && /^[“„‘].*[”“’]$/s.test(String(node.value))) {
    const message = 'These curly quotes are kept as part of the text.';
    listener.finding({ severity: 'warning', message, hint: 'Type straight ones.' }, offsetOf(node));
  }
  if (isSeq(node)) return node.items.map((item, index) => enter(index, item, item)).every(Boolean);
  if (!isMap(node)) return true;
  if (!node.items.some(({ key }) => isCollection(key))) {
    for (const { key } of node.items)
      if (isScalar(key) && (typeof key.value === 'number' || key.value === null)) key.value = key.source;
    return node.items.map(({ key, value }) => enter(String(key), key, value)).every(Boolean);
  }
  const message = 'YAML reads this as a map whose key is a map or a list.';
  listener.finding({ severity: 'error', message, hint: 'Put an expression in quotes: "{{ … }}".' }, offsetOf(node));
  return false;
}

function keepAsTyped(node: Scalar, path: Path, parent: unknown, listener: SyntaxListener): void {
  if (isLongId(node.source ?? '')) return;
  const meaning = meaningOf(node, path, parent);
  if (meaning === 'text') node.value = node.source;
  if (meaning !== 'unclear' || !Number.isFinite(node.value)) return;
  const message = `YAML reads ${node.source} as the number ${node.value}.`;
  const hint = `Put it in quotes to keep it as it is, or write ${node.value}.`;
  listener.finding({ severity: 'warning', message, hint }, offsetOf(node));
}
