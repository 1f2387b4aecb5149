import { holdOf } from '../../plan/keepers/key-transitions.ts';
import { displayKey } from '../../protocol/key-ref.ts';
import { receiptLine } from '../../protocol/receipt.ts';
import { hasMany, keysOf, stateOf, timeOf, toLedgerItem, wordsOf } from './entries.ts';
import type { Item } from './items.ts';
import type { LedgerEffect, LedgerItem } from './types.ts';

const PAGE_SIZE = 50;
const EFFECTS_SHOWN = 20;
/** Of a larger receipt only the start is searched, and only its line is shown. */
const RECEIPT_CHARS = 16_000;

export interface ItemQuery {
  search?: string;
  store?: string;
  /** From 0. Past the end, it means the last. */
  page?: number;
}

export interface ItemPage {
  /** A row shows only the first of its effects, and all that are unknown. */
  items: (LedgerItem & { moreEffects: number })[];
  page: number;
  size: number;
  /** How many items match. */
  total: number;
  stores: string[];
}

interface Row {
  item: Item;
  stores: string[];
  /** Both are in lower case. */
  keys: string[];
  text: string;
}

/** Items, newest first, to search and to page through. */
export class ItemList {
  readonly #rows: Row[];
  readonly #stores: string[];

  constructor(items: Item[]) {
    const timed = items.map((item) => ({ item, at: timeOf(item) }));
    this.#rows = timed
      .sort((a, b) => b.at - a.at || (a.item.ref.key < b.item.ref.key ? -1 : 1))
      .map(({ item }) => toRow(item));
    this.#stores = [...new Set(this.#rows.flatMap(({ stores }) => stores))].sort((a, b) => a.localeCompare(b));
  }

  shown(query: ItemQuery): Item[] {
    return this.#select(query).items;
  }

  page(query: ItemQuery): ItemPage {
    const { items, ...place } = this.#select(query);
    return { items: items.map(abridged), ...place, size: PAGE_SIZE, stores: this.#stores };
  }

  /** An item whose key is the search comes first, then those whose keys have it, then the others with all its words. */
  #select({ search = '', store, page: wanted = 0 }: ItemQuery) {
    const sought = folded(search).trim();
    const words = sought.split(/\s+/);
    const ranks: Item[][] = [[], [], []];
    for (const { item, stores, keys, text } of this.#rows) {
      if ((store && !stores.includes(store)) || !words.every((word) => text.includes(word))) continue;
      ranks[keys.includes(sought) ? 0 : keys.some((key) => key.includes(sought)) ? 1 : 2]?.push(item);
    }
    const found = ranks.flat();
    const page = Math.max(0, Math.min(wanted, Math.ceil(found.length / PAGE_SIZE) - 1));
    return { items: found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE), page, total: found.length };
  }
}

const folded = (text: string) => text.normalize().toLowerCase();

function toRow(item: Item): Row {
  const refs = [item, ...item.effects].map(({ ref }) => ref);
  const [keys, stores] = [refs.map(displayKey).map(folded), [...new Set(refs.map(({ store }) => store))]];
  const runIds = keysOf(item).map((entry) => holdOf(entry)?.owner.runId);
  const receipts = item.effects.map((entry) =>
    entry.state === 'done' && entry.receipt !== null
      ? `${receiptLine(entry.receipt)} ${JSON.stringify(entry.receipt).slice(0, RECEIPT_CHARS)}`
      : '',
  );
  const words = hasMany(item) ? item.effects.map(({ words }) => words) : [wordsOf(item)];
  const texts = [...keys, ...words, ...stores, stateOf(item), item.outer?.ref.key, ...runIds, ...receipts];
  return { item, stores, keys, text: folded(texts.join('\n')) };
}

function abridged(item: Item): ItemPage['items'][number] {
  const whole = toLedgerItem(item);
  const effects = whole.effects
    .filter(({ state }, at) => at < EFFECTS_SHOWN || state === 'unknown')
    .map(withSmallReceipt);
  return { ...whole, effects, moreEffects: whole.effects.length - effects.length };
}

function withSmallReceipt(effect: LedgerEffect): LedgerEffect {
  const isLarge = JSON.stringify(effect.receipt ?? null).length > RECEIPT_CHARS;
  return isLarge ? { ...effect, receipt: receiptLine(effect.receipt) } : effect;
}
