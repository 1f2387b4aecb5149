import { once } from 'node:events';
import { Worker, type WorkerOptions } from '@temporalio/worker';

/** The Temporal workers of one process, one a task queue. They end together. */
export class Pollers {
  readonly #queues = new Map<string, Promise<{ worker: Worker; ended: Promise<void> }>>();
  readonly #failure = new AbortController();
  #closed = false;

  /** Starts polling, unless that queue is polled already or `shutDown` was called. */
  async add(options: WorkerOptions): Promise<void> {
    if (!this.#closed && !this.#queues.has(options.taskQueue)) {
      const started = Worker.create(options).then((worker) => ({
        worker,
        ended: worker.run().catch((error: unknown) => this.#failure.abort(error)),
      }));
      this.#queues.set(options.taskQueue, started);
      started.catch(() => this.#queues.delete(options.taskQueue));
    }
    await this.#queues.get(options.taskQueue);
  }

  /** @throws What a poller failed with. */
  async runUntil(signal: AbortSignal): Promise<void> {
    const ended = AbortSignal.any([signal, this.#failure.signal]);
    if (!ended.aborted) await once(ended, 'abort');
    this.#failure.signal.throwIfAborted();
  }

  /** Stops polling every queue other than `except`. Resolves once the tasks under way have ended. */
  async shutDown(except?: string): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(
      [...this.#queues].map(async ([queue, started]) => {
        if (queue === except) return;
        const { worker, ended } = await started;
        if (worker.getState() === 'RUNNING') worker.shutdown();
        await ended;
      }),
    );
  }
}
