import type { StepOutcome } from '../../plan/step-outcome.ts';

/** An attempt's age is counted in sweeps and not by the clock, so that a suspend does not make it expire. */
const SWEEP_MS = 1000;
const SWEEPS_KEPT = 30;
/** If the retry went to another worker, a `once` step should not go on for long beside its own check. */
const SWEEPS_FOR_ONCE = 8;

export interface Attempt {
  outcome: Promise<StepOutcome>;
  controller: AbortController;
  /** How many of Temporal's attempts wait for it. */
  followers: number;
  idleSweeps: number;
  isOnce: boolean;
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

  start(id: string, isOnce: boolean, work: (signal: AbortSignal) => Promise<StepOutcome>): Attempt {
    const controller = new AbortController();
    const attempt = { outcome: work(controller.signal), controller, followers: 0, idleSweeps: 0, isOnce };
    this.#attempts.set(id, attempt);
    return attempt;
  }

  #sweep(): void {
    for (const [id, attempt] of this.#attempts) {
      attempt.idleSweeps = attempt.followers > 0 ? 0 : attempt.idleSweeps + 1;
      if (attempt.idleSweeps < (attempt.isOnce ? SWEEPS_FOR_ONCE : SWEEPS_KEPT)) continue;
      attempt.controller.abort(new Error('Temporal no longer waits for this step.'));
      if (attempt.idleSweeps === SWEEPS_KEPT) void attempt.outcome.then(() => this.#attempts.delete(id));
    }
  }
}
