import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Pawl, RunProgress, RunRecord } from '../client/index.ts';

const POLL_MS = 250;
export const OPEN: RunProgress['status'][] = ['running', 'waiting', 'stopping'];

/** The wait is at most 50 s, since the agent's program gives up on a call after a minute. */
export const waitSeconds = z
  .number()
  .min(0)
  .max(50)
  .optional()
  .describe('Wait this long for the run to end or to need an answer. Default: 0.');

/** The run's record if it has ended, else where it stands. */
export async function runState(
  pawl: Pawl,
  runId: string,
  signal: AbortSignal,
  seconds = 0,
): Promise<RunRecord | RunProgress> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const progress = await pawl.progress(runId);
    if (!OPEN.includes(progress.status)) return pawl.wait(runId, { signal });
    if (progress.inbox.length > 0 || Date.now() >= deadline) return progress;
    await sleep(POLL_MS, undefined, { signal });
  }
}
