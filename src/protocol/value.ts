/** Any JSON value. Everything that a run computes, stores or sends is one. */
export type Value = null | boolean | number | string | Value[] | ValueMap;
export type ValueMap = { [key: string]: Value };

export function isMap(value: unknown): value is ValueMap {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Maps merge key by key at any depth; anything else in `over`, a list too, replaces what was there. */
export function mergeDeep(base: ValueMap, over: ValueMap): ValueMap {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    const earlier = merged.get(key);
    merged.set(key, isMap(earlier) && isMap(value) ? mergeDeep(earlier, value) : value);
  }
  return Object.fromEntries(merged);
}

/** The map without the key that the path leads to. */
export function withoutPath(map: ValueMap, [first, ...rest]: string[]): ValueMap {
  const entries = Object.entries(map).flatMap(([key, value]): [string, Value][] => {
    if (key !== first) return [[key, value]];
    return rest.length === 0 ? [] : [[key, isMap(value) ? withoutPath(value, rest) : value]];
  });
  return Object.fromEntries(entries);
}

/** Rewrites every string in a value, but not the keys of its maps. */
export function mapStrings(value: Value, rewrite: (text: string) => string): Value {
  if (typeof value === 'string') return rewrite(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, rewrite));
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, rewrite)]));
}
