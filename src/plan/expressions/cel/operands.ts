import { isMap, type Value } from '../../../protocol/value.ts';
import { markedName } from '../../env-refs.ts';
import { describe, ExpressionError } from './expression-error.ts';
import { spend, spendOnPass, spendOnWhole } from './operations.ts';

/** In operations. */
const COMPARISON = 0.5;

/** How a value is written into text. */
export function toText(value: Value): string {
  if (value === null) return '';
  spendOnWhole(value);
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A `${NAME}` is still a placeholder here, so whatever reads or rewrites it would give a wrong answer. */
export function readable(text: string, reader: string): string {
  spendOnPass(text);
  const name = markedName(text);
  if (name === undefined) return text;
  throw new ExpressionError(
    `${reader} cannot work on text that holds \${${name}}, which is only filled in inside the step. ` +
      'Pass the text on as it is, or join it to other text.',
  );
}

/** JSON has neither NaN, Infinity nor a negative zero. */
export function finite(number: number): number {
  if (Number.isFinite(number)) return number === 0 ? 0 : number;
  throw new ExpressionError('The result is too large for a number.');
}

export function equal(a: Value | undefined, b: Value | undefined): boolean {
  spend(COMPARISON);
  if (a === b) return true;
  if (typeof a === 'string' && typeof b === 'string') {
    readable(a, 'A comparison');
    readable(b, 'A comparison');
    return false;
  }
  if (typeof a !== 'object' || typeof b !== 'object') return false;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (!isMap(a) || !isMap(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key]));
}

/** Negative if `a` comes first. Text is ordered by code unit, as a locale would differ between workers. */
export function order(a: Value, b: Value): number {
  spend(COMPARISON);
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  if (typeof a === 'boolean' && typeof b === 'boolean') return Number(a) - Number(b);
  if (typeof a === 'string' && typeof b === 'string') {
    return readable(a, 'A comparison') < readable(b, 'A comparison') ? -1 : Number(a > b);
  }
  throw new ExpressionError(`Cannot compare ${describe(a)} with ${describe(b)}.${conversionHint(a, b)}`);
}

export function conversionHint(a: Value, b: Value): string {
  if (a === null || b === null) return ' Give a default with orValue(x).';
  const types = [typeof a, typeof b];
  return types.includes('string') && types.includes('number') ? ' Convert one with string(x) or double(x).' : '';
}

export function positionIn(list: Value[], wanted: Value, last = false): number {
  const matches = (item: Value) => equal(item, wanted);
  return last ? list.findLastIndex(matches) : list.findIndex(matches);
}
