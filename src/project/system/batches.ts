import { bestEffort } from './poll.ts';

/** A batch waits no longer for the one ahead, so that a call which hangs holds up no other. */
const PATIENCE_MS = 1000;

interface Batch<Item, Reply> {
  items: Item[];
  isSent: boolean;
  reply: Promise<Reply>;
}

/** Sends an item at once, unless a call under its name is on its way. Those that come meanwhile go next, together. */
export class Batches<Item, Reply> {
  readonly #latest = new Map<string, Batch<Item, Reply>>();

  /** Yields the reply to the batch that `item` goes in. That is sent with the `send` of its first item. */
  add(name: string, item: Item, send: (items: Item[]) => Promise<Reply>): Promise<Reply> {
    const ahead = this.#latest.get(name);
    if (ahead && !ahead.isSent) {
      ahead.items.push(item);
      return ahead.reply;
    }
    const turn = ahead ? bestEffort(ahead.reply, PATIENCE_MS) : Promise.resolve();
    const batch: Batch<Item, Reply> = {
      items: [item],
      isSent: false,
      reply: turn
        .then(() => {
          batch.isSent = true;
          return send(batch.items);
        })
        .finally(() => this.#latest.get(name) === batch && this.#latest.delete(name)),
    };
    this.#latest.set(name, batch);
    return batch.reply;
  }
}
