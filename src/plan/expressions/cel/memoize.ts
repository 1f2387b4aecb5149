const MAX_ENTRIES = 500;

/** Remembers the results of a pure function, dropping the oldest first. */
export function memoize<Result>(compute: (key: string) => Result): (key: string) => Result {
  const results = new Map<string, Result>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    const result = compute(key);
    if (results.size >= MAX_ENTRIES) results.delete(results.keys().next().value as string);
    results.set(key, result);
    return result;
  };
}
