import { applyKeyChange } from '../plan/keepers/key-transitions.ts';
import { type RateSlots, reserve } from '../plan/keepers/rate-slots.ts';
import { applyStoreChange } from '../plan/keepers/store-transitions.ts';
import type { KeyChange, KeyEntry, RateReply, RateRequest, StoreChange, StoreState } from '../protocol/ledger.ts';
import { keep, publish } from './keeper.ts';

/** One ledger key. It never closes, as Temporal forgets a closed workflow's ID after its retention. */
export function key(seed: KeyEntry): Promise<never> {
  let entry = seed;
  return keep<KeyChange, KeyEntry>({
    change(change) {
      const changed = applyKeyChange(entry, change, Date.now());
      if (changed !== entry) publish(changed);
      entry = changed;
      return entry;
    },
    snapshot: () => ({ memo: entry, seed: entry }),
  });
}

/** Vouches for the caches of one `dedup` store. */
export function store(seed: StoreState): Promise<never> {
  let state = seed;
  return keep<StoreChange, StoreState>({
    change(change) {
      const changed = applyStoreChange(state, change);
      if (changed !== state) publish(changed);
      state = changed;
      return state;
    },
    snapshot: () => ({ memo: state, seed: state }),
  });
}

/** The recent reservations under one rate's name. */
export function rate(seed: RateSlots): Promise<never> {
  let slots = seed;
  return keep<RateRequest, RateReply>({
    change(request) {
      const [changed, reply] = reserve(slots, request, Date.now());
      if (changed !== slots) publish(changed);
      slots = changed;
      return reply;
    },
    snapshot: () => ({ memo: slots, seed: slots }),
  });
}
