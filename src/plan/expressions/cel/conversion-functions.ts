import { messageOf } from '../../../protocol/errors.ts';
import { isLongId, parseExactly } from '../../../protocol/exact-json.ts';
import type { Value } from '../../../protocol/value.ts';
import { builtin } from './builtin.ts';
import { describe, ExpressionError } from './expression-error.ts';
import { finite, readable, toText } from './operands.ts';
import { spend, spendOnWhole } from './operations.ts';
import { isVersion1 } from './plan-version.ts';

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

function toNumber(value: string | number): number {
  if (typeof value === 'number' || DECIMAL.test(value.trim())) return finite(Number(value));
  throw new ExpressionError(`Cannot read ${describe(value)} as a number. Pick out its digits with capture or replace.`);
}

function toDouble(value: string | number): number {
  return typeof value === 'string' && isLongId(value.trim()) && !isVersion1() ? toInteger(value) : toNumber(value);
}

function toInteger(value: string | number): number {
  const integer = finite(Math.trunc(toNumber(value)));
  if (Number.isSafeInteger(integer)) return integer;
  throw new ExpressionError(`Cannot hold ${describe(value)} exactly as a whole number. Keep long ids as text.`);
}

function toBoolean(value: Value): boolean {
  const word = readable(toText(value), 'bool(x)').toLowerCase();
  if (word === 'true' || word === 'false') return word === 'true';
  throw new ExpressionError(`Cannot read ${describe(value)} as true or false.`);
}

function typeOf(value: Value): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'list' : 'map';
  return typeof value === 'boolean' ? 'bool' : typeof value;
}

function fromJson(text: string): Value {
  spend(text.length / 16);
  try {
    if (!isVersion1()) return parseExactly(text);
    return JSON.parse(text, (_, value) => (typeof value === 'number' ? finite(value) : value));
  } catch (error) {
    throw new ExpressionError(`Cannot read ${describe(text)} as JSON: ${messageOf(error)}`);
  }
}

export const CONVERSION_FUNCTIONS = {
  string: builtin('string(x)', ['any'], toText),
  int: builtin('int(x)', ['scalar'], toInteger),
  double: builtin('double(x)', ['scalar'], toDouble),
  bool: builtin('bool(x)', ['any'], toBoolean),
  type: builtin('type(x)', ['any'], typeOf),
  // A value filled in later would not be escaped.
  toJson: builtin('toJson(x, indent?)', ['any', 'count'], (value, indent) => {
    spendOnWhole(value);
    return readable(JSON.stringify(value, null, indent), 'toJson(x)');
  }),
  fromJson: builtin('fromJson(text)', ['text'], fromJson),
  hasValue: builtin('x.hasValue()', ['any'], (value) => value !== null),
};
