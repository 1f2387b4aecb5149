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

/** Rewrites every string in a value, but not the keys of its maps. */
export function mapStrings(value: Value, rewrite: (text: string) => string): Value {
  if (typeof value === 'string') return rewrite(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, rewrite));
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, rewrite)]));
}
