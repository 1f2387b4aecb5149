import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Pawl, RunProgress, RunRecord, StartedRun } from '../client/index.ts';
import { PawlError } from '../protocol/errors.ts';

const POLL_MS = 250;
const OPEN: RunProgress['status'][] = ['running', 'waiting', 'stopping'];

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

/** Returns a `start` for an agent, which makes a call again if it timed out, and must not get a second run for that. */
export function startingOnce(pawl: Pawl): Pawl['start'] {
  /** The latest start without a key, by its arguments. */
  const latest = new Map<string, Promise<StartedRun | undefined>>();
  return (workflow, options = {}) => {
    if (options.key !== undefined) return pawl.start(workflow, options);
    const call = JSON.stringify([workflow, options]);
    const pending = latest.get(call) ?? Promise.resolve(undefined);
    const started = pending.then(
      async (earlier): Promise<StartedRun> =>
        earlier && (await isOpen(pawl, earlier.runId)) ? { ...earlier, joined: true } : pawl.start(workflow, options),
    );
    const remembered = started.catch(() => pending);
    latest.set(call, remembered);
    return started;
  };
}

async function isOpen(pawl: Pawl, runId: string): Promise<boolean> {
  try {
    return OPEN.includes((await pawl.progress(runId)).status);
  } catch (error) {
    // Temporal forgets a closed run in the end.
    if (error instanceof PawlError && error.code === 'not-found') return false;
    throw error;
  }
}
