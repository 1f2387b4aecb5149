import { LIMITS, megabytes } from '../../protocol/limits.ts';

/** This allowance is generous, since it only delays the recovery of runs that hold large values. */
const MS_PER_MILLION_CHARS = 500;

export const sizeOf = (value: unknown) => JSON.stringify(value).length;

/** Why a run's state cannot be carried into a fresh history; undefined if it can. */
export function tooLargeToCarry(snapshot: unknown): string | undefined {
  let size = 0;
  // Counts its text without writing it out, which could use up the memory.
  JSON.stringify(snapshot, (key, part: unknown) => {
    size += key.length + (typeof part === 'string' ? part.length : 1);
    return size > LIMITS.runBytes || typeof part === 'string' ? undefined : part;
  });
  if (size <= LIMITS.runBytes) return undefined;
  return `The run holds more than ${megabytes(LIMITS.runBytes)} of values at once. Keep data of this size in files, and pass their paths.`;
}

/**
 * What to add to a timeout for fetching and decoding this value, during which no heartbeat is sent. Without it, a
 * value that is too large for the timeout would be tried again for ever.
 */
export function extraMsFor(value: unknown): number {
  return Math.floor(sizeOf(value) / 1_000_000) * MS_PER_MILLION_CHARS;
}
