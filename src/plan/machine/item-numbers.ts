import type { NumberedItems } from '../../protocol/retry.ts';
import type { Value } from '../../protocol/value.ts';
import { digestsOf, entryFor } from './memory.ts';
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
    retrying?.lists?.[entryFor(frame.path)] ??
    itemsIn(claim?.memory, labelInItem(visit)) ??
    itemsIn(inheritance, frame.path);
  if (machine.plan.version === 1 || !(known || claim || retrying)) {
    machine.work.push({ step: frame.path, given: null, list });
    return undefined;
  }

  const { numbers, vanished, ...numbered } = match(digestsOf(machine, list), known ?? { items: [] });
  noteStrays(claim?.memory, labelInItem(visit), vanished);
  if (!hasDedup) noteStrays(inheritance, frame.path, vanished);
  machine.work.push({ step: frame.path, given: null, ...numbered });
  if (claim) claim.work = [...(claim.work ?? []), { step: labelInItem(visit), fingerprint: '', ...numbered }];
  if (retrying) retrying.lists = { ...retrying.lists, [entryFor(frame.path)]: numbered };
  return numbers.every((number, position) => number === position) ? undefined : numbers;
}

/** An item takes the number of a known one that is equal to it, or else of the only one left that has its id. */
function match(list: Required<NumberedItems>, known: NumberedItems) {
  const [items, ids] = [[...known.items], known.items.map((_, number) => known.ids?.[number] ?? '')];
  const equals = numbersBy(items, items.keys());
  const found = list.items.map((digest) => equals.get(digest)?.shift());
  const left = new Set([...equals.values()].flat());
  const namesakes = numbersBy(ids, left);
  const newcomers = numbersBy(
    list.ids,
    [...found.keys()].filter((position) => found[position] === undefined),
  );
  const numbers = list.items.map((digest, position) => {
    const id = list.ids[position] ?? '';
    const isOnlyPair = id !== '' && namesakes.get(id)?.length === 1 && newcomers.get(id)?.length === 1;
    const number = found[position] ?? (isOnlyPair ? namesakes.get(id)?.[0] : undefined) ?? items.length;
    [items[number], ids[number]] = [digest, id];
    left.delete(number);
    return number;
  });
  return { numbers, items, ids, vanished: [...left] };
}

function numbersBy(digests: string[], numbers: Iterable<number>): Map<string | undefined, number[]> {
  const groups = new Map<string | undefined, number[]>();
  for (const number of numbers) {
    const group = groups.get(digests[number]) ?? [];
    groups.set(digests[number], group);
    group.push(number);
  }
  return groups;
}

function itemsIn(memory: Memory | undefined, loop: string): NumberedItems | undefined {
  const work = memory?.work[entryFor(`${loop}[]`)];
  return work && 'items' in work ? work : undefined;
}

/** An item without an id that has changed in a field looks like a new one. If it sends the same, it may claim its old work. */
function noteStrays(memory: Memory | undefined, loop: string, vanished: number[]): void {
  if (!memory || vanished.length === 0) return;
  const [start, numbers] = [entryFor(`${loop}[`), new Set(vanished)];
  const isStray = (entry: string) =>
    entry.startsWith(start) && numbers.has(Number.parseInt(entry.slice(start.length), 10));
  memory.strays = [...memory.strays, ...Object.keys(memory.work).filter(isStray)];
}
