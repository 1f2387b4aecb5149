import { type ASTNode, Environment, ParseError } from '@marcbachmann/cel-js';
import type { Value } from '../../../protocol/value.ts';
import { ExpressionError, quote, shorten } from './expression-error.ts';
import { memoize } from './memoize.ts';

export type Node = ASTNode;

let environment: Environment | undefined;

/** @throws ExpressionError for bad syntax. */
export const parseExpression = memoize((source): Node => {
  environment ??= new Environment({ enableOptionalTypes: true, limits: { maxAstNodes: 2000 } });
  try {
    return environment.parse(source).ast;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const rest = source.slice(error.range?.start ?? 0);
    const place = rest ? `at ${quote(rest)}` : 'at its end';
    throw new ExpressionError(
      `Bad syntax in {{ ${shorten(source)} }}, ${place}: ${error.summary}.${hint(error, rest)}`,
    );
  }
});

function hint(error: ParseError, rest: string): string {
  if (error.code === 'invalid_escape_sequence') return ` Write a regex as a raw string: r'\\d+'.`;
  if (rest.startsWith('${')) return ' Put ${NAME} outside the braces, or in config.';
  if (rest.startsWith('?')) return ' For a default, write a.?b.orValue(x).';
  if (rest.startsWith('.')) return ' Optional access is written a.?b.';
  if (rest.startsWith('=>')) return ' There are no arrow functions: write list.map(x, x.title).';
  if (rest.startsWith('\n'))
    return ` Write the line break as \\n, which inside the double quotes of YAML or JSON is \\\\n.`;
  if (rest.startsWith('=')) return ' Compare with == or !=.';
  if (rest.startsWith('|')) return ' There are no filters: call a function, as in text.trim().';
  if (/^(and|or)\b/.test(rest)) return ' Write && and ||.';
  return '';
}

/** CEL's ints, uints and doubles are all one kind of number here. */
export function literalValue(literal: (Node & { op: 'value' })['args']): Value {
  if (literal === null || (typeof literal !== 'object' && typeof literal !== 'bigint')) return literal;
  if (ArrayBuffer.isView(literal)) throw new ExpressionError('Values are JSON, which has no bytes. Use text.');
  const number = Number(typeof literal === 'bigint' ? literal : literal.value);
  if (Number.isSafeInteger(number)) return number;
  throw new ExpressionError(`${literal} is too large to be held exactly. Write it as text, in quotes.`);
}

/** A part of an expression as its author wrote it. */
export function sourceOf(node: Node): string {
  const source = node.input.slice(node.start, node.end);
  // The tree's ranges leave out a parenthesis at either end.
  let [depth, lowest] = [0, 0];
  for (const [token] of source.matchAll(/[()]|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g)) {
    depth += Number(token === '(') - Number(token === ')');
    lowest = Math.min(lowest, depth);
  }
  return shorten('('.repeat(-lowest) + source + ')'.repeat(depth - lowest), 120);
}
