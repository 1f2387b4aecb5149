import { CancellationScope, isCancellation } from '@temporalio/workflow';
import type { RunRef } from '../protocol/run-ref.ts';
import { watch } from './activities.ts';

/** A terminated run cleans nothing up, so whoever depends on a run's end has to watch for it. */
export class Watchers {
  readonly #scopes = new Map<string, CancellationScope>();
  readonly #onClosed: (run: RunRef) => unknown;

  constructor(onClosed: (run: RunRef) => unknown) {
    this.#onClosed = onClosed;
  }

  /** Watches these runs from now on, and no others. */
  only(runs: RunRef[]): void {
    for (const [chain, scope] of this.#scopes) {
      if (runs.some((run) => run.chain === chain)) continue;
      this.#scopes.delete(chain);
      scope.cancel();
    }
    for (const { runId, chain } of runs) if (!this.#scopes.has(chain)) void this.#watch({ runId, chain });
  }

  async #watch(run: RunRef): Promise<void> {
    const scope = new CancellationScope();
    this.#scopes.set(run.chain, scope);
    try {
      await scope.run(() => watch.awaitClose(run));
    } catch (error) {
      if (isCancellation(error)) return;
      throw error;
    }
    this.#scopes.delete(run.chain);
    await this.#onClosed(run);
  }
}
