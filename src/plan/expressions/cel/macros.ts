import { isMap, type Value } from '../../../protocol/value.ts';
import { order } from './operands.ts';
import { spendOnPass, spendOnWhole } from './operations.ts';

type Test = (item: Value) => boolean;
type Pick = (item: Value) => Value;

/** A function whose arguments are evaluated once for each item, with a variable bound to it. */
export interface Macro {
  usage: string;
  /** `test` evaluates the argument after the variable, and `pick` the last. */
  run(items: Value[], body: { test: Test; pick: Pick; count: number }): Value;
}

/** Stable. Items whose key is null come last. */
export function sortByKey(items: Value[], keyOf: Pick): Value[] {
  return items
    .map((item) => ({ item, key: keyOf(item) }))
    .sort(({ key: a }, { key: b }) =>
      a === null || b === null ? Number(a === null) - Number(b === null) : order(a, b),
    )
    .map(({ item }) => item);
}

/** Keeps the first item with each key. */
export function uniqueByKey(items: Value[], keyOf: Pick): Value[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    const picked = keyOf(item);
    spendOnWhole(picked);
    const key = JSON.stringify(picked, withSortedKeys);
    spendOnPass(key);
    return !seen.has(key) && seen.add(key);
  });
}

function withSortedKeys(_: string, value: Value): Value {
  return isMap(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

export const MACROS = new Map<string, Macro>(
  Object.entries({
    map: {
      usage: 'list.map(x, value)',
      run: (items, { test, pick, count }) => (count === 2 ? items.filter(test) : items).map(pick),
    },
    filter: { usage: 'list.filter(x, condition)', run: (items, { test }) => items.filter(test) },
    exists: { usage: 'list.exists(x, condition)', run: (items, { test }) => items.some(test) },
    exists_one: { usage: 'list.exists_one(x, condition)', run: (items, { test }) => items.filter(test).length === 1 },
    all: { usage: 'list.all(x, condition)', run: (items, { test }) => items.every(test) },
    sortBy: { usage: 'list.sortBy(x, key)', run: (items, { pick }) => sortByKey(items, pick) },
    uniqueBy: { usage: 'list.uniqueBy(x, key)', run: (items, { pick }) => uniqueByKey(items, pick) },
  } satisfies Record<string, Macro>),
);
