import { nearest } from '../../nearest.ts';
import type { Builtin } from './builtin.ts';
import { COLLECTION_FUNCTIONS } from './collection-functions.ts';
import { CONVERSION_FUNCTIONS } from './conversion-functions.ts';
import { DATE_FUNCTIONS } from './date-functions.ts';
import { ExpressionError } from './expression-error.ts';
import { MACROS, type Macro } from './macros.ts';
import { NUMBER_FUNCTIONS } from './number-functions.ts';
import type { Node } from './parse-expression.ts';
import { TEXT_FUNCTIONS } from './text-functions.ts';

export type Call =
  | { kind: 'function'; builtin: Builtin; args: Node[] }
  | { kind: 'macro'; macro: Macro; receiver: Node; variable: string; bodies: [Node, ...Node[]] }
  | { kind: 'has'; subject: Node }
  | { kind: 'orValue'; subject: Node; fallback: Node };

const FUNCTIONS = new Map<string, Builtin>(
  [TEXT_FUNCTIONS, COLLECTION_FUNCTIONS, NUMBER_FUNCTIONS, CONVERSION_FUNCTIONS, DATE_FUNCTIONS].flatMap(
    Object.entries,
  ),
);

/** What people reach for who come from another language. */
const KNOWN_AS = new Map(
  Object.entries({
    len: 'size',
    length: 'size',
    count: 'size',
    includes: 'contains',
    some: 'exists',
    any: 'exists',
    every: 'all',
    unique: 'distinct',
    number: 'double',
    float: 'double',
    default: 'orValue',
    toString: 'string',
    toLowerCase: 'lower',
    toUpperCase: 'upper',
    encodeURIComponent: 'urlEncode',
  }),
);

/** @throws ExpressionError if there is no such function, or it does not take these arguments. */
export function resolveCall(node: Node & { op: 'call' | 'rcall' }): Call {
  const name = node.args[0];
  const args = node.op === 'call' ? node.args[1] : [node.args[1], ...node.args[2]];
  const [first, second] = args;

  const builtin = FUNCTIONS.get(name);
  if (builtin) {
    const fits = args.length >= builtin.required && (builtin.variadic || args.length <= builtin.params.length);
    return fits ? { kind: 'function', builtin, args } : misused(name, builtin.usage);
  }
  const macro = MACROS.get(name);
  if (macro) {
    const [body, ...more] = args.slice(2);
    if (!first || second?.op !== 'id' || !body || more.length > (name === 'map' ? 1 : 0)) misused(name, macro.usage);
    return { kind: 'macro', macro, receiver: first, variable: second.args, bodies: [body, ...more] };
  }
  if (name === 'has') return first && !second ? { kind: 'has', subject: first } : misused(name, 'has(a.b)');
  if (name === 'orValue' || name === 'or') {
    if (!first || !second || args.length > 2) misused(name, `a.?b.${name}(x)`);
    return { kind: 'orValue', subject: first, fallback: second };
  }
  throw new ExpressionError(`Unknown function "${name}". ${suggestFunction(name)}`);
}

function misused(name: string, usage: string): never {
  throw new ExpressionError(`Wrong arguments for "${name}". Write ${usage}.`);
}

function suggestFunction(name: string): string {
  if (name === 'now' || name === 'timestamp') return 'Use run.startedAt, with formatDate and addDate.';
  const guess = KNOWN_AS.get(name) ?? nearest(name, [...FUNCTIONS.keys(), ...MACROS.keys(), 'has', 'orValue']);
  return guess ? `Did you mean "${guess}"?` : 'The functions are listed in docs/reference/expressions.md.';
}
