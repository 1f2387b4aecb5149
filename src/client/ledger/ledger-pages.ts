import { isFinished, isHeld } from '../../plan/keepers/key-transitions.ts';
import {
  keysInUse,
  keyWorkflowId,
  readKey,
  type StoredKeys,
  storedKeys,
  storedKeysAmong,
} from '../../project/temporal/ledger.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { inBatches } from '../in-batches.ts';
import type { Session } from '../session.ts';
import { keysOf } from './entries.ts';
import { ItemList, type ItemPage, type ItemQuery } from './item-list.ts';
import { groupByItem, type Item } from './items.ts';

/** The first page is made of this many of the newest keys, while the others are read. */
const NEWEST_KEYS = 250;
const MOST_WATCHED = 200;
/** The list lags, and the server's clock may differ from ours. */
const OVERLAP_MS = 10_000;
/** Reading all keys anew takes at most one part in this many of the time that the page is open. */
const REST_FACTOR = 20;
/** A reading that takes no longer than this is waited for. */
const QUICK_MS = 200;

/**
 * The ledger by item, for a page that asks again and again. Temporal cannot list what has changed, and listing every key
 * is slow. So this keeps a copy, and for each page reads only the new keys, the unfinished ones and those that it shows.
 * Any other change arrives with the next reading of all keys. Nothing is decided by the copy.
 */
export class LedgerPages {
  readonly #session: Session;
  #stored: StoredKeys = new Map();
  /** Unset by any change of the copy. */
  #list?: Promise<ItemList>;
  #caughtUpAt?: number;
  /** The last reading of all keys. */
  #whole?: { endedAt: number; tookMs: number };
  #reading?: Promise<void>;
  #failure?: unknown;

  constructor(session: Session) {
    this.#session = session;
  }

  /** `isWhole` is false while older keys are still being read. */
  page(query: ItemQuery): Promise<ItemPage & { isWhole: boolean }> {
    return this.#session.look(async (temporal) => {
      if (!temporal) return { ...new ItemList([]).page(query), isWhole: true };
      await this.#catchUp(temporal);
      for (let round = 1; ; round++) {
        const isWhole = this.#whole !== undefined;
        const listed = this.#listed(temporal);
        const list = await listed;
        await this.#refresh(temporal, list.shown(query));
        // A row that went makes room for another, which may be out of date too.
        if (this.#list !== listed && round < 3) continue;
        this.#readAllIfDue(temporal);
        return { ...list.page(query), isWhole };
      }
    });
  }

  async #catchUp(temporal: Temporal): Promise<void> {
    const [since, now, failure] = [this.#caughtUpAt, Date.now(), this.#failure];
    this.#failure = undefined;
    if (failure && !this.#whole) throw failure;
    if (since === undefined) {
      const newest = await storedKeys(temporal, undefined, NEWEST_KEYS);
      this.#take(newest);
      if (newest.size < NEWEST_KEYS) this.#whole = { endedAt: Date.now(), tookMs: Date.now() - now };
    } else {
      if (this.#whole && this.#whole.tookMs <= QUICK_MS) await this.#readAllIfDue(temporal);
      const open = [...this.#stored.values()].filter((entry) => !isFinished(entry)).sort((a, b) => b.at - a.at);
      const ids = open.slice(0, MOST_WATCHED).map(({ ref }) => keyWorkflowId(ref));
      const added = storedKeys(temporal, `StartTime > '${new Date(since - OVERLAP_MS).toISOString()}'`, NEWEST_KEYS);
      for (const keys of await Promise.all([added, storedKeysAmong(temporal, ids)])) this.#take(keys);
    }
    this.#caughtUpAt = now;
  }

  /** Its failure is kept for the next page, as this one may not wait for it. */
  #readAllIfDue(temporal: Temporal): Promise<void> | undefined {
    const startedAt = Date.now();
    const { endedAt = 0, tookMs = 0 } = this.#whole ?? {};
    if (startedAt < endedAt + REST_FACTOR * tookMs) return undefined;
    this.#reading ??= storedKeys(temporal)
      .then((all) => {
        const gone = [...this.#stored].filter(([id, { at }]) => !all.has(id) && at < startedAt - OVERLAP_MS);
        for (const [id] of gone) this.#stored.delete(id);
        this.#take(all);
        // Keys expire without a change.
        this.#list = undefined;
        this.#whole = { endedAt: Date.now(), tookMs: Date.now() - startedAt };
      })
      .catch((error: unknown) => {
        this.#failure = error;
      })
      .finally(() => {
        this.#reading = undefined;
      });
    return this.#reading;
  }

  #listed(temporal: Temporal): Promise<ItemList> {
    this.#list ??= keysInUse(temporal, this.#stored).then(
      (keys) => new ItemList(groupByItem(keys)),
      (error: unknown) => {
        this.#list = undefined;
        throw error;
      },
    );
    return this.#list;
  }

  async #refresh(temporal: Temporal, items: Item[]): Promise<void> {
    const ids = items
      .flatMap((item) => [item, ...keysOf(item).slice(-MOST_WATCHED)])
      .map(({ ref }) => keyWorkflowId(ref));
    this.#take(await storedKeysAmong(temporal, [...new Set(ids)]));
    // The list lags behind a key that was just settled, and a held one changes when its run closes.
    const inFlux = items.flatMap(keysOf).filter((entry) => isHeld(entry) || entry.state === 'unknown');
    const hasMoved = await inBatches(inFlux, async ({ ref, state }) => (await readKey(temporal, ref)).state !== state);
    if (hasMoved.includes(true)) this.#list = undefined;
  }

  #take(keys: StoredKeys): void {
    for (const [id, entry] of keys) {
      const known = this.#stored.get(id);
      if (known?.at === entry.at && known.state === entry.state) continue;
      this.#stored.set(id, entry);
      this.#list = undefined;
    }
  }
}
