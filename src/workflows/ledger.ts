import { applyKeyChange } from '../plan/keepers/key-transitions.ts';
import { type RateSlots, reserve } from '../plan/keepers/rate-slots.ts';
import type { KeyChange, KeyEntry, RateReply, RateRequest } from '../protocol/ledger.ts';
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
