import { holdOf } from '../../plan/keepers/key-transitions.ts';
import { parentOf } from '../../project/temporal/ledger.ts';
import { type KeyRef, nameOf } from '../../protocol/key-ref.ts';
import { EVENTS_STORE_PREFIX, FIRST_RUNS_STORE, type KeyEntry } from '../../protocol/ledger.ts';
import { firstRunId } from '../../protocol/retry.ts';
import type { ItemKind } from './types.ts';

/** The keys that belong to one piece of work. */
export interface Item {
  kind: ItemKind;
  ref: KeyRef;
  /** Its own key. An unfinished item may have none, and 0.1.0 may have stored one in several Unicode forms. */
  own: KeyEntry[];
  /** The keys of its steps. Several items can have the same `once.key`. */
  effects: KeyEntry[];
  outer?: Item;
  inner: Item[];
}

/** Whether the key notes its ties to other keys. Neither 0.1.0 nor an import leaves a hold of this kind. */
export const notesTies = (entry: KeyEntry) => holdOf(entry)?.isExact === true;

/** Such a key holds back only its run's retries. */
export const isOfOneRun = ({ ref, under }: KeyEntry) => ref.path !== undefined && under === undefined;

/** A practice run's stores have a prefix. */
const isFirstRun = ({ store }: KeyRef) => store.split(':').at(-1) === FIRST_RUNS_STORE;

function kindOf(ref: KeyRef): ItemKind {
  if (ref.kind === 'once') return ref.path === undefined ? 'effect' : 'run';
  if (ref.store.startsWith(EVENTS_STORE_PREFIX)) return 'event';
  return isFirstRun(ref) ? 'first-run' : 'item';
}

/** Every key in use lies in at least one of the items. */
export function groupByItem(entries: KeyEntry[]): Item[] {
  const items = new Map<string, Item>();
  const itemAt = (ref: KeyRef) => {
    const name = nameOf(ref);
    const item = items.get(name) ?? { kind: kindOf(ref), ref, own: [], effects: [], inner: [] };
    items.set(name, item);
    return item;
  };
  const itemAround = itemFinder(entries);
  const borrowers = new Map<string, Item[]>();

  for (const entry of entries.filter(({ ref }) => ref.kind === 'dedup')) {
    const item = itemAt(entry.ref);
    item.own.push(entry);
    for (const ref of (entry.state === 'done' && entry.borrowed) || []) append(borrowers, nameOf(ref), item);
  }
  for (const item of [...items.values()]) {
    const around = item.own.map(itemAround).find(Boolean);
    const outer = around && itemAt(around);
    // Two definitions can nest the same items the other way round.
    if (!outer || [outer, ...outerItems(outer)].includes(item)) continue;
    item.outer = outer;
    outer.inner.push(item);
  }
  for (const entry of entries.filter(({ ref }) => ref.kind === 'once')) {
    const around = itemAround(entry);
    const owners = new Set(borrowers.get(nameOf(entry.ref)));
    const maker = around && (owners.size === 0 ? itemAt(around) : items.get(nameOf(around)));
    // An event only started the run of the items that share the key.
    if (maker && (owners.size === 0 || maker.kind !== 'event')) owners.add(maker);
    if (owners.size === 0) owners.add(itemAt(isOfOneRun(entry) ? { ...entry.ref, path: '' } : entry.ref));
    for (const owner of owners) owner.effects.push(entry);
  }
  return [...items.values()];
}

/** From the innermost outwards. */
export const outerItems = ({ outer }: Item): Item[] => (outer ? [outer, ...outerItems(outer)] : []);

/** The item, and all that are nested in it. */
export const withInner = (item: Item): Item[] => [item, ...item.inner.flatMap(withInner)];

/** Yields a function that names the item or event in which one of these keys was made. */
export function itemFinder(entries: KeyEntry[]): (entry: KeyEntry) => KeyRef | undefined {
  const byVisit = new Map<string, KeyRef>();
  const byRun = new Map<string, KeyRef>();
  const untied = new Set<string>();
  for (const entry of entries.filter(({ ref }) => ref.kind === 'dedup')) {
    const hold = holdOf(entry);
    if (hold && kindOf(entry.ref) === 'event') byRun.set(hold.owner.runId, entry.ref);
    else if (hold) byVisit.set(`${hold.owner.chain}/${hold.step}`, entry.ref);
    if (!notesTies(entry)) untied.add(nameOf(entry.ref));
  }

  /** A step's label starts with that of each item that it is in. */
  function byHold(entry: KeyEntry): KeyRef | undefined {
    const hold = holdOf(entry);
    // An item that a first run marked has its loop's label. It never ran, so it is no part of anything to do again.
    if (!hold || (entry.ref.kind === 'dedup' && !hold.step.endsWith(']'))) return undefined;
    const labels = [...hold.step.matchAll(/\./g)].map(({ index }) => hold.step.slice(0, index));
    const item = labels.map((label) => byVisit.get(`${hold.owner.chain}/${label}`)).findLast(Boolean);
    return item ?? byRun.get(firstRunId(hold.owner.runId));
  }

  function byName(entry: KeyEntry): KeyRef | undefined {
    if (entry.ref.kind === 'dedup' || notesTies(entry)) return undefined;
    const namesake: KeyRef = { ...entry.ref, kind: 'dedup' };
    return untied.has(nameOf(namesake)) ? namesake : undefined;
  }

  return (entry) => parentOf(entry) ?? entry.within ?? byHold(entry) ?? byName(entry);
}

function append<T>(lists: Map<string, T[]>, name: string, value: T): void {
  const list = lists.get(name);
  if (list) list.push(value);
  else lists.set(name, [value]);
}
