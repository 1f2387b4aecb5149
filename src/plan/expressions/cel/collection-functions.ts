import { grouped, LIMITS } from '../../../protocol/limits.ts';
import { isMap, mergeDeep, type Value, type ValueMap } from '../../../protocol/value.ts';
import { builtin } from './builtin.ts';
import { lengthOf, sliceText } from './characters.ts';
import { describe, ExpressionError } from './expression-error.ts';
import { sortByKey, uniqueByKey } from './macros.ts';
import { positionIn, readable, toText } from './operands.ts';
import { expectText, spendOnPass, spendOnWhole } from './operations.ts';

function size(value: string | Value[] | ValueMap): number {
  if (typeof value === 'string') return lengthOf(value);
  if (Array.isArray(value)) return value.length;
  spendOnPass(value);
  return Object.keys(value).length;
}

function search(within: string | Value[], wanted: Value, last = false): number {
  if (Array.isArray(within)) return positionIn(within, wanted, last);
  if (typeof wanted !== 'string') throw new ExpressionError(`Cannot search text for ${describe(wanted)}.`);
  readable(wanted, 'A search');
  const position = last ? within.lastIndexOf(wanted) : within.indexOf(wanted);
  return position < 0 ? -1 : size(within.slice(0, position));
}

function slice(whole: string | Value[], start: number, end?: number): Value {
  return typeof whole === 'string' ? sliceText(whole, start, end) : whole.slice(start, end);
}

function range(count: number): number[] {
  if (count > LIMITS.items) {
    throw new ExpressionError(`range(n) makes at most ${grouped(LIMITS.items)} numbers, not ${count}.`);
  }
  return Array.from({ length: count }, (_, index) => index);
}

function flatten(list: Value[]): Value[] {
  for (const part of [list, ...list.filter(Array.isArray)]) spendOnPass(part);
  return list.flat();
}

function join(list: Value[], separator = ''): string {
  spendOnPass(list);
  expectText(list.length * separator.length);
  return list.map(toText).join(separator);
}

function merge(...maps: Value[]): Value {
  const other = maps.find((map) => map !== null && !isMap(map));
  if (other !== undefined) throw new ExpressionError(`merge(a, b, …) needs maps, not ${describe(other)}.`);
  spendOnWhole(maps);
  return maps.filter(isMap).reduce(mergeDeep, {});
}

export const COLLECTION_FUNCTIONS = {
  size: builtin('size(x)', ['collection'], size),
  contains: builtin('x.contains(part)', ['sequence', 'any'], (within, wanted) => search(within, wanted) >= 0),
  indexOf: builtin('x.indexOf(part, from?)', ['sequence', 'any', 'count'], (within, wanted, from = 0) => {
    const position = search(from > 0 ? (slice(within, from) as typeof within) : within, wanted);
    return position < 0 ? -1 : from + position;
  }),
  lastIndexOf: builtin('x.lastIndexOf(part)', ['sequence', 'any'], (within, wanted) => search(within, wanted, true)),
  slice: builtin('x.slice(start, end?)', ['sequence', 'integer', 'integer'], slice),
  reverse: builtin('list.reverse()', ['list'], (list) => list.toReversed()),
  take: builtin('list.take(n)', ['list', 'count'], (list, count) => list.slice(0, count)),
  first: builtin('list.first()', ['list'], (list) => list[0] ?? null),
  last: builtin('list.last()', ['list'], (list) => list.at(-1) ?? null),
  flatten: builtin('list.flatten()', ['list'], flatten),
  sort: builtin('list.sort()', ['list'], (list) => sortByKey(list, (item) => item)),
  distinct: builtin('list.distinct()', ['list'], (list) => uniqueByKey(list, (item) => item)),
  join: builtin('list.join(separator?)', ['list', 'opaque'], join),
  range: builtin('range(n)', ['count'], range),
  keys: builtin('map.keys()', ['map'], Object.keys),
  values: builtin('map.values()', ['map'], Object.values),
  merge: builtin('merge(a, b, …)', ['any', 'any'], merge),
};
