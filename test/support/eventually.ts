import { setTimeout as sleep } from 'node:timers/promises';

/** A check that runs a command is dear, and asked without a rest it takes the CPU from what it waits for. */
const restAfter = (tookMs: number) => Math.min(3 * tookMs, 250);

/**
 * Calls `check` until it neither throws nor yields false or null, and returns what it yielded. So it takes both a
 * condition and a block of `expect`s; beware that undefined counts as success. At the deadline the last failure is thrown.
 */
export async function eventually<T>(check: () => T | Promise<T>, { timeoutMs = 90_000, intervalMs = 50 } = {}) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const askedAt = performance.now();
    try {
      const value = await check();
      if (value !== false && value !== null) return value as Exclude<T, false | null>;
      throw new Error(`Still ${value} after ${timeoutMs} ms: ${check}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(Math.max(intervalMs, restAfter(performance.now() - askedAt)));
  }
}
