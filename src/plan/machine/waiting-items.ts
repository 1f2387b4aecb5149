import type { Machine, Thread } from './state.ts';
import { isInNotice, lineage, nodeOf } from './threads.ts';

/** A shorter wait is part of an item's work, like the pause between two attempts. */
const LONG_WAIT_MS = 60_000;

/** What waiting items are counted under: their `each`, and its store. */
export const loopName = (label: string, store: string) => `${label} ${store}`;

/** If the run waits only inside `dedup` items: how many of them wait, by `loopName`. Such a run holds up no other. */
export function waitingItems(machine: Machine): Record<string, number> | undefined {
  const { plan, state } = machine;
  if (plan.version === 1 || state.runnable.length > 0 || state.stop) return undefined;
  const items = new Set<Thread>();
  for (const thread of Object.values(state.threads)) {
    if (!thread.waiting || isInNotice(machine, thread)) continue;
    const item = lineage(machine, thread).findLast(({ claim }) => claim);
    if (!item || !waitsLong(machine, thread)) return undefined;
    items.add(item);
  }
  const counts: Record<string, number> = {};
  for (const { stack, claim } of items) {
    const loop = loopName(stack[0]?.path.replace(/\[\d+\]$/, '') ?? '', claim?.ref.store ?? '');
    counts[loop] = (counts[loop] ?? 0) + 1;
  }
  return items.size > 0 ? counts : undefined;
}

function waitsLong(machine: Machine, { waiting, stack }: Thread): boolean {
  const [effect, frame] = [waiting?.effect, stack.at(-1)];
  if (effect?.kind === 'turn') return true;
  if (!frame || nodeOf({ machine, frame }).kind !== 'wait') return false;
  return effect?.kind !== 'timer' || effect.until - Date.parse(frame.noted?.startedAt ?? '') > LONG_WAIT_MS;
}
