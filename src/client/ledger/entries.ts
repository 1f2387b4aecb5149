import { holdOf, isHeld } from '../../plan/keepers/key-transitions.ts';
import { displayKey } from '../../protocol/key-ref.ts';
import type { KeyEntry } from '../../protocol/ledger.ts';
import { runIdInKey } from '../../protocol/run-ref.ts';
import type { LedgerEntry } from '../types.ts';
import type { Item } from './items.ts';
import type { LedgerEffect, LedgerItem } from './types.ts';

/* Keys and items as users see them. */

export function toLedgerEntry(entry: KeyEntry): LedgerEntry {
  const { ref, state, at } = entry;
  return {
    kind: ref.kind,
    store: ref.store,
    key: displayKey(ref),
    state,
    changedAt: new Date(at).toISOString(),
    ...('hold' in entry && entry.hold && { runId: entry.hold.owner.runId }),
    ...(state === 'done' && { receipt: entry.receipt }),
    ...(state === 'unknown' && { reason: entry.reason }),
    ...('expiresAt' in entry && entry.expiresAt && { expiresAt: new Date(entry.expiresAt).toISOString() }),
  };
}

export function toLedgerEffect(entry: KeyEntry): LedgerEffect {
  const step = entry.ref.path ?? holdOf(entry)?.step.split('].').at(-1);
  return { ...toLedgerEntry(entry), ...(step && { step }) };
}

export const keysOf = ({ own, effects }: Item) => [...own, ...effects];

/** When it last changed, in epoch milliseconds. */
export const timeOf = (item: Item): number =>
  keysOf(item).reduce((latest, { at }) => Math.max(latest, at), 0) || Math.max(0, ...item.inner.slice(-1).map(timeOf));

/** The effects of a run or an event may each be for another item of a loop. */
export const hasMany = ({ kind }: Item) => kind === 'run' || kind === 'event';

/** An unfinished item may have no key of its own. A `once.key` in it may have been made for another item. */
export function wordsOf(item: Item): string | undefined {
  if (hasMany(item)) return undefined;
  return keysOf(item).find(({ ref, words }) => words && ref.key === item.ref.key)?.words;
}

export function toLedgerItem(item: Item): LedgerItem {
  const { kind, ref, own, effects, outer } = item;
  const { runId } = [...own, ...effects.slice(-1)].map(toLedgerEntry).find(({ runId }) => runId) ?? {};
  const words = wordsOf(item);
  return {
    kind,
    store: ref.store,
    key: (kind === 'run' && runIdInKey(ref.key)) || ref.key,
    words,
    state: stateOf(item),
    changedAt: new Date(timeOf(item)).toISOString(),
    runId,
    expiresAt: own.map(toLedgerEntry)[0]?.expiresAt,
    partOf: outer?.ref.key,
    effects: effects.map((entry) => ({ ...toLedgerEffect(entry), ...(hasMany(item) && { words: entry.words }) })),
  };
}

export function stateOf(item: Item): LedgerItem['state'] {
  const keys = keysOf(item);
  if (keys.some(({ state }) => state === 'unknown')) return 'unknown';
  if (keys.some(isHeld)) return 'running';
  if (item.ref.kind === 'once' || item.own.some(({ state }) => state === 'done')) return 'done';
  return item.own.some(({ state }) => state === 'rejected') ? 'rejected' : 'unfinished';
}
