import type { StepOutcome } from '../../plan/step-outcome.ts';

/** Counted in sweeps, not by the clock, so that a suspended machine does not wake to find them expired. */
const SWEEP_MS = 5000;
const SWEEPS_KEPT = 6;

export interface Attempt {
  outcome: Promise<StepOutcome>;
  controller: AbortController;
  /** How many of Temporal's attempts wait for it. */
  followers: number;
  idleSweeps: number;
}

/**
 * The steps that this worker is running or has just run. After a suspend or a server restart Temporal retries an
 * activity whose work is in fact going on, or done; the retry joins that work instead of doing it again.
 */
export class Attempts {
  readonly #attempts = new Map<string, Attempt>();

  constructor() {
    setInterval(() => this.#sweep(), SWEEP_MS).unref();
  }

  find(id: string): Attempt | undefined {
    return this.#attempts.get(id);
  }

  start(id: string, work: (signal: AbortSignal) => Promise<StepOutcome>): Attempt {
    const controller = new AbortController();
    const attempt = { outcome: work(controller.signal), controller, followers: 0, idleSweeps: 0 };
    this.#attempts.set(id, attempt);
    return attempt;
  }

  #sweep(): void {
    for (const [id, attempt] of this.#attempts) {
      attempt.idleSweeps = attempt.followers > 0 ? 0 : attempt.idleSweeps + 1;
      if (attempt.idleSweeps < SWEEPS_KEPT) continue;
      attempt.controller.abort(new Error('Temporal no longer waits for this step.'));
      void attempt.outcome.then(() => this.#attempts.delete(id));
    }
  }
}
