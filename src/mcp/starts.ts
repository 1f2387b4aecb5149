import type { Pawl, StartedRun, StartOptions } from '../client/index.ts';
import { PawlError } from '../protocol/errors.ts';
import { OPEN } from './run-state.ts';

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
