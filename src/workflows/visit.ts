import { condition, defineSignal, setHandler } from '@temporalio/workflow';
import { STILL_VISITING_SIGNAL, VISIT_PATIENCE_MS } from '../protocol/lease.ts';

/** Stays open while a command holds a browser's lease. The lease moves on once this closes, as it does after a run. */
export async function visit(): Promise<void> {
  let isHeard = true;
  setHandler(defineSignal(STILL_VISITING_SIGNAL), () => {
    isHeard = true;
  });
  while (await condition(() => isHeard, VISIT_PATIENCE_MS)) isHeard = false;
}
