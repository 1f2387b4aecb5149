import type { Value } from '../../../protocol/value.ts';
import { builtin } from './builtin.ts';
import { describe, ExpressionError } from './expression-error.ts';
import { finite, order } from './operands.ts';

/** @param sign 1 for the greatest, -1 for the least. */
function extreme(sign: number, args: Value[]): Value {
  const values = args.length === 1 && Array.isArray(args[0]) ? args[0] : args;
  const present = values.filter((value) => value !== null);
  return present.reduce<Value>((best, next) => (best === null || sign * order(next, best) > 0 ? next : best), null);
}

/** Moves the decimal point in the digits, since 1.005 * 100 is not 100.5. */
function shift(number: number, places: number): number {
  const [digits, exponent] = number.toExponential().split('e');
  return finite(Number(`${digits}e${Number(exponent) + places}`));
}

function round(number: number, digits = 0): number {
  return finite(Math.sign(number) * shift(Math.round(shift(Math.abs(number), digits)), -digits));
}

function sum(list: Value[]): number {
  let total = 0;
  for (const item of list) {
    if (typeof item !== 'number') throw new ExpressionError(`list.sum() needs numbers, not ${describe(item)}.`);
    total += item;
  }
  return finite(total);
}

export const NUMBER_FUNCTIONS = {
  min: builtin('min(a, …)', ['any'], (...args) => extreme(-1, args)),
  max: builtin('max(a, …)', ['any'], (...args) => extreme(1, args)),
  sum: builtin('list.sum()', ['list'], sum),
  round: builtin('round(number, digits?)', ['number', 'integer'], round),
  floor: builtin('floor(number)', ['number'], (number) => finite(Math.floor(number))),
  ceil: builtin('ceil(number)', ['number'], (number) => finite(Math.ceil(number))),
  abs: builtin('abs(number)', ['number'], Math.abs),
};
