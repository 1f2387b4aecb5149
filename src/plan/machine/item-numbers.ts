import type { Value } from '../../protocol/value.ts';
import { fingerprintOf, slotOf } from './memory.ts';
import type { Memory } from './state.ts';
import { enclosingClaim, isAside, labelInItem, lineage, nodeOf, type Visit } from './threads.ts';

/**
 * Gives the items of a loop the numbers that they have in labels, and so in keys. At first an item's number is its
 * position. When the loop runs again on a changed list, an item keeps its number and a new one gets the next free one:
 * after `[a, b]`, the list `[new, a, b]` is numbered 2, 0, 1. So what was done for an item stays with that item.
 *
 * @param list The items, or for a loop with `dedup` their keys.
 * @returns Undefined if the numbers are the positions.
 */
export function numberItems(visit: Visit, list: Value[], { hasDedup }: { hasDedup: boolean }): number[] | undefined {
  const { machine, thread, frame } = visit;
  if (isAside(machine, thread)) return undefined;
  const { inheritance } = machine.state;
  const claim = hasDedup ? undefined : enclosingClaim(machine, thread);
  const retrying = lineage(machine, thread)
    .flatMap(({ stack }) => stack.toReversed())
    .findLast((outer) => !outer.item && nodeOf({ machine, frame: outer }).retry);
  const known =
    retrying?.lists?.[slotOf(frame.path)] ??
    itemsIn(claim?.memory, labelInItem(visit)) ??
    itemsIn(inheritance, frame.path);
  if (machine.plan.version === 1 || !(known || claim || retrying)) {
    machine.work.push({ step: frame.path, given: null, list });
    return undefined;
  }

  const items = [...(known ?? [])];
  const unclaimed = new Map<string, number[]>();
  for (const [number, digest] of [...items.entries()].reverse()) {
    unclaimed
      .set(digest, unclaimed.get(digest) ?? [])
      .get(digest)
      ?.push(number);
  }
  const numbers = list.map((item) => {
    const digest = fingerprintOf(machine, item);
    return unclaimed.get(digest)?.pop() ?? items.push(digest) - 1;
  });

  const vanished = [...unclaimed.values()].flat();
  noteStrays(claim?.memory, labelInItem(visit), vanished);
  if (!hasDedup) noteStrays(inheritance, frame.path, vanished);
  machine.work.push({ step: frame.path, given: null, items });
  if (claim) claim.work = [...(claim.work ?? []), { step: labelInItem(visit), fingerprint: '', items }];
  if (retrying) retrying.lists = { ...retrying.lists, [slotOf(frame.path)]: items };
  return numbers.every((number, position) => number === position) ? undefined : numbers;
}

function itemsIn(memory: Memory | undefined, loop: string): string[] | undefined {
  const work = memory?.work[slotOf(`${loop}[]`)];
  return work && 'items' in work ? work.items : undefined;
}

/** An item that has changed in a field looks like a new one. If it sends the same, it may claim its old work. */
function noteStrays(memory: Memory | undefined, loop: string, vanished: number[]): void {
  if (!memory || vanished.length === 0) return;
  const [start, numbers] = [slotOf(`${loop}[`), new Set(vanished)];
  const isStray = (slot: string) =>
    slot.startsWith(start) && numbers.has(Number.parseInt(slot.slice(start.length), 10));
  memory.strays = [...memory.strays, ...Object.keys(memory.work).filter(isStray)];
}
