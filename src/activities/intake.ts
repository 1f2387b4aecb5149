import { EventEmitter, once } from 'node:events';
import { LIMITS, megabytes } from '../protocol/limits.ts';

/** What all of a worker's intakes may hold before they take turns. One that stalls at its limit leaves half. */
const SHARED_BYTES = 2 * LIMITS.valueBytes;
/** An intake this small never waits, so ordinary steps go on beside a flood. */
const SMALL_BYTES = 256 * 2 ** 10;

const open = new Set<Intake>();
const ends = new EventEmitter().setMaxListeners(0);
let heldBytes = 0;

/**
 * The bytes that one reply, file or program brings into the worker's memory. Once all intakes together hold too much,
 * only the largest goes on. It ends or meets its own limit, and so makes room for the next.
 */
export class Intake {
  #bytes = 0;
  readonly #signal: AbortSignal;

  private constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** The bytes count until `work` has ended. */
  static async during<T>(signal: AbortSignal, work: (intake: Intake) => Promise<T>): Promise<T> {
    const intake = new Intake(signal);
    open.add(intake);
    try {
      return await work(intake);
    } finally {
      open.delete(intake);
      heldBytes -= intake.#bytes;
      ends.emit('end');
    }
  }

  /** Resolves when there is room for more. @throws the signal's reason. */
  async add(bytes: number): Promise<void> {
    if (!open.has(this)) return;
    this.#bytes += bytes;
    heldBytes += bytes;
    const signal = this.#signal;
    while (this.mustWait) await once(ends, 'end', { signal }).catch(() => signal.throwIfAborted());
  }

  get mustWait(): boolean {
    if (heldBytes <= SHARED_BYTES || this.#bytes <= SMALL_BYTES || !open.has(this)) return false;
    // Of several that are as large, the oldest goes on.
    return [...open].reduce((largest, each) => (each.#bytes > largest.#bytes ? each : largest)) !== this;
  }

  /** Passes a reply's chunks on as there is room for them. @throws Error with `advice` past the limit of one value. */
  async *paced<Chunk extends Uint8Array>(chunks: AsyncIterable<Chunk>, advice: string): AsyncGenerator<Chunk> {
    for await (const chunk of chunks) {
      if (this.#bytes + chunk.length > LIMITS.valueBytes) {
        throw new Error(`the reply is over ${megabytes(LIMITS.valueBytes)}. ${advice}`);
      }
      await this.add(chunk.length);
      yield chunk;
    }
  }
}
