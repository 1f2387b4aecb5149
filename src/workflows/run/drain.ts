import { workflowInfo } from '@temporalio/workflow';
import { operationsSpent } from '../../plan/expressions/cel/operations.ts';

/** Short histories replay quickly, which is most of what a restarted worker has to do. */
const MOST_EVENTS = 2000;
const MOST_BYTES = 4_000_000;
/** A replay also loads every result that history only refers to. */
const MOST_RESULT_CHARS = 16_000_000;
/** A replay also evaluates every expression again. */
const MOST_OPERATIONS = 3_000_000;
/** How long the rest of a run is held up for a slow step. */
const PATIENCE_MS = 20_000;
/** Past this many times the usual size, a run waits for any slow step. Temporal ends it at 51,200 events or 50 MB. */
const MOST_OVERSIZE = 8;

/** Says when a run starts nothing new, so that it can continue as new once its activities have ended. */
export class Drain {
  #oversize = 1;
  #since?: number;
  readonly #operationsBefore = operationsSpent();

  isOn(resultChars: number): boolean {
    if (Date.now() >= this.givesUpAt()) {
      this.#oversize *= 2;
      this.#since = undefined;
    }
    const { historyLength, historySize } = workflowInfo();
    const fill = Math.max(
      historyLength / MOST_EVENTS,
      historySize / MOST_BYTES,
      resultChars / MOST_RESULT_CHARS,
      (operationsSpent() - this.#operationsBefore) / MOST_OPERATIONS,
    );
    const isLong = fill > this.#oversize;
    if (isLong) this.#since ??= Date.now();
    return isLong;
  }

  givesUpAt(): number {
    return this.#since === undefined || this.#oversize >= MOST_OVERSIZE ? Infinity : this.#since + PATIENCE_MS;
  }
}
