import { setTimeout as sleep } from 'node:timers/promises';
import type { Mask } from '../project/folder/mask.ts';
import { untilAborted } from '../project/system/poll.ts';
import { messageOf } from '../protocol/errors.ts';

interface Rhythm {
  /** Opens the line in the worker's log. */
  failing: string;
  /** The pause after work that went well. */
  pauseMs: number;
  /** The pause grows with the time that the work took, so that a large project is looked at less often. */
  isPaced?: true;
  /** @default 60_000 */
  longestPauseMs?: number;
  mask?: Mask;
  signal: AbortSignal;
}

const PAUSE_PER_MS_OF_WORK = 10;

/** Does `work` again and again until `signal` aborts, more slowly while it fails. It never rejects. */
export async function repeat(rhythm: Rhythm, work: () => Promise<unknown>): Promise<void> {
  const { failing, pauseMs, isPaced, longestPauseMs = 60_000, mask = (text) => text, signal } = rhythm;
  let failures = 0;
  let lastCause: string | undefined;
  while (!signal.aborted) {
    const began = performance.now();
    const cause = await untilAborted(work(), signal).then(() => undefined, messageOf);
    if (signal.aborted) return;
    if (cause !== undefined && cause !== lastCause) {
      console.error(`${new Date().toISOString()} ${failing}, and pawl keeps trying: ${mask(cause)}`);
    }
    const tookMs = performance.now() - began;
    // Work that held up for long, as a stream does, starts its count of failures anew.
    failures = cause === undefined ? 0 : tookMs > longestPauseMs ? 1 : failures + 1;
    lastCause = cause;
    const wantedMs =
      failures > 0 ? 500 * 2 ** failures : Math.max(pauseMs, isPaced ? PAUSE_PER_MS_OF_WORK * tookMs : 0);
    await sleep(Math.min(wantedMs, longestPauseMs), undefined, { signal }).catch(() => {});
  }
}
