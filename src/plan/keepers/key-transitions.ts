import { displayKey, type KeyRef } from '../../protocol/key-ref.ts';
import type { Hold, KeyChange, KeyEntry, KeyState, Settlement } from '../../protocol/ledger.ts';

export const freeKey = (ref: KeyRef): KeyEntry => ({ ref, state: 'free', at: 0, generation: 0 });

export function isHeld(entry: KeyEntry): entry is KeyEntry & { state: 'claimed' | 'intent'; hold: Hold } {
  return entry.state === 'claimed' || entry.state === 'intent';
}

export const isFinished = ({ state }: KeyEntry) => state === 'done' || state === 'rejected';

export function holdOf(entry: KeyEntry): Hold | undefined {
  return entry.state === 'free' ? undefined : entry.hold;
}

/** Whether a long number in the key surely has its own digits, and so stands for no other. */
export const isExact = (entry: KeyEntry) => entry.isExact ?? holdOf(entry)?.isExact;

/** The entry as it reads at `now`: past its `remember`, a key is forgotten. */
export function keyAt(entry: KeyEntry, now: number): KeyEntry {
  const expired = 'expiresAt' in entry && entry.expiresAt !== undefined && entry.expiresAt <= now;
  return expired ? forgotten(entry, now) : entry;
}

/**
 * The whole life of a ledger key. A change that does not apply yields the same entry. Changes by a run may be
 * repeated after a crash, so each of those must do no harm the second time.
 */
export function applyKeyChange(stored: KeyEntry, change: KeyChange, now: number): KeyEntry {
  const entry = keyAt(stored, now);
  const hold = 'token' in change && holdOf(entry)?.token === change.token ? holdOf(entry) : undefined;
  switch (change.kind) {
    case 'claim': {
      const { under } = change;
      const voided = under !== undefined && under.generation > entry.generation && !isHeld(entry);
      if (entry.state !== 'free' && !voided) return entry;
      return {
        ...become(entry, { state: 'claimed', hold: change.hold }, now),
        ...lyingUnder(under),
        within: change.within,
        words: change.words,
        before: undefined,
      };
    }
    case 'intend':
      if (!hold || entry.state !== 'claimed') return entry;
      return { ...become(entry, { state: 'intent', hold, by: change.by }, now), before: change.before };
    case 'doubt': {
      if (isHeld(entry) || entry.doubted === change.hold.token) return entry;
      const unknown = become(entry, { state: 'unknown', reason: change.reason, hold: change.hold }, now);
      return { ...unknown, ...lyingUnder(change.under), words: change.words, doubted: change.hold.token };
    }
    case 'found': {
      const isOpen = entry.state === 'unknown' || (entry.state === 'free' && entry.generation === change.generation);
      return isOpen ? settled(entry, { state: 'done', receipt: change.receipt }, holdOf(entry), now) : entry;
    }
    case 'audit':
      if (entry.state === 'rejected') return entry;
      return become(entry, change.found ? { state: 'done', receipt: null } : { state: 'rejected' }, now);
    case 'retract':
      return hold && entry.state === 'claimed' ? become(entry, { state: 'free' }, now) : entry;
    case 'settle':
      return hold && (isHeld(entry) || entry.state === 'unknown') ? settled(entry, change.to, hold, now) : entry;
    case 'abandon':
      return hold ? abandoned(entry, now) : entry;
    case 'resolve':
      return entry.state === 'unknown' || addsReceipt(entry, change.to)
        ? settled(entry, change.to, holdOf(entry), now)
        : entry;
    case 'forget':
      return isHeld(entry) ? entry : forgotten(entry, now);
    case 'reopen':
      return isFinished(entry) ? become(entry, { state: 'free' }, now) : entry;
    case 'import':
      return entry.state === 'free' ? { ...abandoned(change.entry, now), ref: entry.ref } : entry;
  }
}

/** A person may give a step the receipt that they left out when they first settled it. */
export const addsReceipt = (entry: KeyEntry, to: Settlement) =>
  entry.ref.kind === 'once' &&
  entry.state === 'done' &&
  entry.receipt === null &&
  to.state === 'done' &&
  to.receipt !== null;

const lyingUnder = (item?: { store: string; generation: number }) =>
  item && { under: item.store, generation: item.generation };

/** What a held key comes to when its holder will never settle it. */
export function abandoned(entry: KeyEntry, now: number): KeyEntry {
  if (entry.state === 'claimed') return become(entry, { state: 'free' }, now);
  if (entry.state !== 'intent') return entry;
  const reason = `Run ${entry.hold.owner.runId} was cut off while step "${entry.hold.step}" was acting.`;
  return become(entry, { state: 'unknown', reason, hold: entry.hold }, now);
}

function settled(entry: KeyEntry, to: Settlement, hold: Hold | undefined, now: number): KeyEntry {
  if (to.state === 'free') return { ...become(entry, { state: 'free' }, now), halfway: to.halfway };
  if (to.state === 'unknown') return become(entry, { ...to, hold }, now);
  const { rememberMs, ...state } = to;
  const expiresAt = rememberMs === undefined ? undefined : now + rememberMs;
  // `halfway` stays: after a crash the run may go through the item once more, and must again know what it had done.
  return become(entry, { ...state, hold, expiresAt }, now);
}

function forgotten({ ref, generation, under, doubted }: KeyEntry, now: number): KeyEntry {
  return { ref, under, doubted, state: 'free', at: now, generation: generation + (under === undefined ? 1 : 0) };
}

function become(entry: KeyEntry, state: KeyState, now: number): KeyEntry {
  const { ref, generation, under, within, words, halfway, before, doubted, isExact } = entry;
  return { ref, generation, under, within, words, halfway, before, doubted, isExact, at: now, ...state };
}

export function without(keys: KeyRef[], unwanted: KeyRef[]): KeyRef[] {
  const name = (ref: KeyRef) => `${ref.store}\n${displayKey(ref)}`;
  const names = new Set(unwanted.map(name));
  return keys.filter((ref) => !names.has(name(ref)));
}

export const including = (keys: KeyRef[], more: KeyRef[]): KeyRef[] => [...without(keys, more), ...more];
