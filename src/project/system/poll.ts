import { setTimeout as sleep } from 'node:timers/promises';

/** Asks until there is an answer, at first often. Yields undefined once `timeoutMs` has passed; rejects on abort. */
export async function poll<T>(
  ask: () => Promise<T | undefined | false> | T | undefined | false,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<T | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 5; ; pauseMs = Math.min(pauseMs * 1.5, 100)) {
    signal?.throwIfAborted();
    const answer = await ask();
    if (answer !== undefined && answer !== false) return answer;
    const leftMs = deadline - performance.now();
    if (leftMs <= 0) return undefined;
    await sleep(Math.min(pauseMs, leftMs));
  }
}

/** Stops waiting for work that takes no signal itself. The work goes on. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** For work that is worth a try: its result, or undefined if it fails or takes longer than `timeoutMs`. */
export function bestEffort<T>(work: Promise<T>, timeoutMs: number): Promise<T | undefined> {
  return untilAborted(work, AbortSignal.timeout(timeoutMs)).catch(() => undefined);
}
