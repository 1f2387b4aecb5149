/** Generous, as only runs with large values recover later for it. */
const MS_PER_MILLION_CHARS = 500;

export const sizeOf = (value: unknown) => JSON.stringify(value).length;

/**
 * What to add to a timeout for fetching and decoding this value, during which no heartbeat is sent. Without it, a
 * value that is too large for the timeout would be tried again for ever.
 */
export function extraMsFor(value: unknown): number {
  return Math.floor(sizeOf(value) / 1_000_000) * MS_PER_MILLION_CHARS;
}
