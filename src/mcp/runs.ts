import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Pawl, RunProgress, RunRecord, StartedRun, StartOptions } from '../client/index.ts';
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

/** Starts an agent's runs. An agent whose call timed out makes it again, and must not get a second run for that. */
export class Starts {
  readonly #pawl: Pawl;
  /** The latest start without a key, by its arguments. */
  readonly #latest = new Map<string, Promise<StartedRun | undefined>>();

  constructor(pawl: Pawl) {
    this.#pawl = pawl;
  }

  start(workflow: string, options: StartOptions): Promise<StartedRun> {
    if (options.key !== undefined) return this.#pawl.start(workflow, options);
    const call = JSON.stringify([workflow, options]);
    const earlier = this.#latest.get(call);
    const started = this.#joinOrStart(earlier, workflow, options);
    this.#latest.set(
      call,
      started.catch(() => earlier),
    );
    return started;
  }

  async #joinOrStart(pending: Promise<StartedRun | undefined> | undefined, workflow: string, options: StartOptions) {
    const earlier = await pending;
    if (earlier && (await this.#isOpen(earlier.runId))) return { ...earlier, joined: true as const };
    return this.#pawl.start(workflow, options);
  }

  async #isOpen(runId: string): Promise<boolean> {
    try {
      return OPEN.includes((await this.#pawl.progress(runId)).status);
    } catch (error) {
      // Temporal forgets a closed run in the end.
      if (error instanceof PawlError && error.code === 'not-found') return false;
      throw error;
    }
  }
}
