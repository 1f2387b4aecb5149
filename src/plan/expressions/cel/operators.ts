import type { BinaryOperator } from '@marcbachmann/cel-js';
import { isMap, type Value } from '../../../protocol/value.ts';
import { describe, ExpressionError } from './expression-error.ts';
import { conversionHint, equal, finite, order, positionIn, readable } from './operands.ts';
import { spendOnPass } from './operations.ts';

type Operator = (a: Value, b: Value) => Value;

function arithmetic(symbol: string, compute: (a: number, b: number) => number): Operator {
  return (a, b) => {
    if (typeof a === 'number' && typeof b === 'number') return finite(compute(a, b));
    throw new ExpressionError(`Cannot use ${symbol} on ${describe(a)} and ${describe(b)}.${conversionHint(a, b)}`);
  };
}

function divisor(number: number): number {
  if (number === 0) throw new ExpressionError('Cannot divide by zero.');
  return number;
}

/** Null is neither more nor less than anything, so that a filter passes over items that lack the value. */
function ordering(holds: (sign: number) => boolean): Operator {
  return (a, b) => a !== null && b !== null && holds(order(a, b));
}

const addNumbers = arithmetic('+', (a, b) => a + b);

function add(a: Value, b: Value): Value {
  if (typeof a === 'string' && typeof b === 'string') return a + b;
  if (!Array.isArray(a) || !Array.isArray(b)) return addNumbers(a, b);
  spendOnPass(a);
  spendOnPass(b);
  return a.concat(b);
}

function isIn(wanted: Value, holder: Value): boolean {
  if (Array.isArray(holder)) return positionIn(holder, wanted) >= 0;
  if (isMap(holder)) return typeof wanted !== 'object' && Object.hasOwn(holder, readable(String(wanted), '"in"'));
  const hint = typeof holder === 'string' ? ' To search text, write text.contains(part).' : '';
  throw new ExpressionError(`"in" needs a list or a map on its right, not ${describe(holder)}.${hint}`);
}

export const OPERATORS: Record<BinaryOperator, Operator> = {
  '+': add,
  '-': arithmetic('-', (a, b) => a - b),
  '*': arithmetic('*', (a, b) => a * b),
  '/': arithmetic('/', (a, b) => a / divisor(b)),
  '%': arithmetic('%', (a, b) => a % divisor(b)),
  '==': equal,
  '!=': (a, b) => !equal(a, b),
  '<': ordering((sign) => sign < 0),
  '<=': ordering((sign) => sign <= 0),
  '>': ordering((sign) => sign > 0),
  '>=': ordering((sign) => sign >= 0),
  in: isIn,
};
