import { CancellationScope, sleep } from '@temporalio/workflow';

/** One durable timer, which adds to history only when its time changes. */
export class Alarm {
  readonly #ring: () => void;
  #set?: { at: number; scope: CancellationScope };

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  /** @param at Epoch milliseconds; Infinity switches it off. */
  set(at: number): void {
    if (this.#set?.at === at) return;
    this.#set?.scope.cancel();
    this.#set = undefined;
    if (at === Number.POSITIVE_INFINITY) return;
    const set = { at, scope: new CancellationScope() };
    this.#set = set;
    set.scope
      .run(() => sleep(Math.max(1, at - Date.now())))
      .then(
        () => {
          if (this.#set === set) this.#set = undefined;
          this.#ring();
        },
        () => {},
      );
  }
}
