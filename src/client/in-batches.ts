const BATCH_SIZE = 32;

/** Maps with a bounded number of calls in flight, so that a long list does not flood the server. */
export async function inBatches<T, R>(items: T[], call: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    results.push(...(await Promise.all(items.slice(start, start + BATCH_SIZE).map((item) => call(item)))));
  }
  return results;
}
