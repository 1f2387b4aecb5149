import { applyListenerChange } from '../plan/keepers/listener-transitions.ts';
import type { ListenerChange, ListenersMemo } from '../protocol/events.ts';
import { keep, publish } from './keeper.ts';

/** Every `on` of the project that is applied. */
export function listeners(seed: ListenersMemo): Promise<never> {
  let memo = seed;
  return keep<ListenerChange, void>({
    change(change) {
      memo = { listeners: applyListenerChange(memo.listeners, change) };
      publish(memo);
    },
    snapshot: () => ({ memo, seed: memo }),
  });
}
