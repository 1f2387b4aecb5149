import { createHash } from 'node:crypto';
import { holdOf, isFinished, isHeld } from '../../plan/keepers/key-transitions.ts';
import { isPracticeStore } from '../../project/supervisor/practice.ts';
import { count } from '../../protocol/clip.ts';
import { displayKey, type KeyRef, ledgerCommand, nameOf } from '../../protocol/key-ref.ts';
import type { KeyEntry, KeyUpdate } from '../../protocol/ledger.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { keysOf, toLedgerEffect, toLedgerEntry, toLedgerItem } from './entries.ts';
import { type Item, isOfOneRun, notesTies, outerItems, withInner } from './items.ts';
import type { ItemKind, Obstacle, Redo, RedoOptions } from './types.ts';

/* Works out what holds an item back, and what freeing it comes to. It reads and changes nothing. */

const MOST_LOOKALIKES = 10;

/** All that stands between some items and their being done again. */
interface Reach {
  items: Item[];
  effects: KeyEntry[];
  /** The finished items around them. */
  around: Item[];
  /** `item` is set if the key is that item's own. */
  spared: { entry: KeyEntry; why: string; item?: Item }[];
}

/** The items that this key is of, or is an effect of. */
export function itemsWith(all: Item[], store: string, key: string, kind?: KeyRef['kind']): Item[] {
  const isMeant = (ref: KeyRef) =>
    ref.store === store && displayKey(ref).normalize() === key.normalize() && ref.kind === (kind ?? ref.kind);
  const named = all.find(({ ref }) => isMeant(ref));
  return named ? [named] : all.filter(({ effects }) => effects.some(({ ref }) => isMeant(ref)));
}

/** The plan, and the changes that carry it out. Until the last is made, no run takes the item up half freed. */
export function planRedo(all: Item[], item: Item, also: RedoOptions['also'] = []): Redo & { changes: KeyUpdate[] } {
  const { spared } = reachOf(all, [item]);
  const chosen = spared.filter(({ entry: { ref } }) =>
    also.some(({ kind, store, key }) => kind === ref.kind && store === ref.store && key === displayKey(ref)),
  );
  const reach = reachOf(all, [item, ...chosen.flatMap(({ item }) => item ?? [])]);
  const effects = [...new Set([...reach.effects, ...chosen.flatMap(({ entry, item }) => (item ? [] : entry))])];
  const { items, around } = reach;

  const forget = (ref: KeyRef): KeyUpdate => ({ ref, change: { kind: 'forget' } });
  const changes: KeyUpdate[] = [
    // The other effects are voided with their items.
    ...effects.filter(({ under }) => under === undefined).map(({ ref }) => forget(ref)),
    ...items
      .filter(({ ref }) => ref.kind === 'dedup')
      .toReversed()
      .flatMap(({ ref, own }) => (own.length > 0 ? own.map(({ ref }) => forget(ref)) : forget(ref))),
    ...around.flatMap(({ own }) => own.map(({ ref }): KeyUpdate => ({ ref, change: { kind: 'reopen' } }))),
  ];
  const concerned = [...effects, ...[...items, ...items.flatMap(outerItems)].flatMap(({ own }) => own)];
  const plan = {
    item: toLedgerItem(item),
    inner: items.filter((each) => each !== item && each.ref.kind === 'dedup').map(toLedgerItem),
    effects: effects.map(toLedgerEffect),
    reopened: around.map(toLedgerItem),
    spared: spared.map(({ entry, why }) => obstacle(entry, why, 'forget')),
    outlook: outlookOf(item, { ...reach, effects }),
    next: nextRunFor(item),
    refusal: item.kind === 'run' ? ONE_RUN : concerned.map(whyHeld).find(Boolean),
  };
  return { ...plan, version: createHash('sha256').update(JSON.stringify(plan)).digest('base64url'), changes };
}

/** A run's id starts with its workflow's. A run that a person starts would not have the input of an event. */
function nextRunFor(item: Item): Redo['next'] {
  const [workflow] = toLedgerItem(item).runId?.split('/') ?? [];
  const isForAnyRun = [item, ...outerItems(item)].every(({ kind }) => kind === 'item' || kind === 'effect');
  return workflow && isForAnyRun ? { workflow, practice: isPracticeStore(item.ref.store) } : undefined;
}

/** What still holds back the first of these keys once they, and only they, are forgotten. */
export function obstaclesAfter(all: Item[], forgotten: KeyRef[]): Obstacle[] {
  const [first] = forgotten;
  if (!first) return [];
  const items = itemsWith(all, first.store, displayKey(first), first.kind);
  const { effects, items: family, around, spared } = reachOf(all, items);
  const ownKeys = (items: Item[]) => items.flatMap(({ own }) => own.filter(isFinished).slice(0, 1));
  const found =
    first.kind === 'once'
      ? [
          ...ownKeys(items).map((entry) =>
            obstacle(entry, 'Its item is finished, so no run comes to the step.', 'redo'),
          ),
          ...spared.filter(({ item }) => item).map(({ entry, why }) => obstacle(entry, why, 'forget')),
        ]
      : [
          ...effects
            .filter((entry) => entry.under === undefined && items.some((item) => item.effects.includes(entry)))
            .map((entry) => obstacle(entry, 'It is the "once.key" of one of its steps.', 'forget')),
          ...ownKeys(family.filter(({ outer }) => outer && items.includes(outer))).map((entry) =>
            obstacle(entry, 'It is an item inside it.', 'redo'),
          ),
          ...ownKeys(around).map((entry) => obstacle(entry, 'It is a finished item around it.', 'reopen')),
          ...spared.map(({ entry, why }) => obstacle(entry, why, 'forget')),
        ];
  const gone = new Set(forgotten.map(nameOf));
  return found.filter(({ kind, store, key }) => !gone.has(nameOf({ kind, store, key })));
}

export function whyHeld(entry: KeyEntry): string | undefined {
  if (!isHeld(entry)) return undefined;
  const { runId } = entry.hold.owner;
  return (
    `Run ${runId} holds the key "${displayKey(entry.ref)}", so it cannot be forgotten. ` +
    `Wait for that run, or use \`${shellCommand('pawl', 'stop', runId)}\`.`
  );
}

const obstacle = (entry: KeyEntry, why: string, verb: 'forget' | 'redo' | 'reopen'): Obstacle => ({
  ...toLedgerEntry(entry),
  why,
  command: ledgerCommand(verb, entry.ref),
});

function reachOf(all: Item[], roots: Item[]): Reach {
  const items = new Set(roots.flatMap(withInner));
  const own = new Set([...items].flatMap(({ effects }) => effects).filter((entry) => !isOfOneRun(entry)));
  const sharers = new Map<KeyEntry, number>();
  for (const entry of all.flatMap((item) => (items.has(item) ? [] : item.effects))) {
    if (own.has(entry)) sharers.set(entry, (sharers.get(entry) ?? 0) + 1);
  }
  const shared = [...sharers].map(([entry, others]) => ({
    entry,
    why: `One of its steps shares this "once.key" with ${count(others, 'other item')}.`,
  }));
  // An event's key holds back only the event, and any run may come to the item.
  const around = [...new Set(roots.flatMap(outerItems))].filter(
    (outer) => outer.kind === 'item' && !items.has(outer) && outer.own.some(isFinished),
  );
  return {
    items: [...items],
    effects: [...own].filter((entry) => !sharers.has(entry)),
    around,
    spared: [...shared, ...roots.flatMap((root) => lookalikesOf(all, root))],
  };
}

/** Where no tie was noted, only the keys' texts hint at one, as `post-42` does at the item `42`. That proves nothing. */
function lookalikesOf(all: Item[], item: Item): Reach['spared'] {
  const isUntied = (each: Item, kind: ItemKind) =>
    each.kind === kind && (kind === 'item' ? each.own : each.effects).some((entry) => !notesTies(entry));
  const why = 'It has a like name, and the ledger does not say whether the two belong together.';
  if (isUntied(item, 'item')) {
    const alike = all.filter((each) => isUntied(each, 'effect') && mentions(each.ref.key, item.ref.key));
    return alike.slice(0, MOST_LOOKALIKES).flatMap(({ effects }) => effects.map((entry) => ({ entry, why })));
  }
  if (!isUntied(item, 'effect')) return [];
  const alike = all.filter((each) => isUntied(each, 'item') && mentions(item.ref.key, each.ref.key));
  return alike
    .slice(0, MOST_LOOKALIKES)
    .flatMap((each) => each.own.filter(isFinished).map((entry) => ({ entry, why, item: each })));
}

/** Whether the part is in the text, and not as a piece of a longer word or number. */
function mentions(text: string, part: string): boolean {
  const pieces = text.normalize().split(part.normalize());
  return pieces.slice(1).some((after, at) => !/[\p{L}\p{N}]$/u.test(pieces[at] ?? '') && !/^[\p{L}\p{N}]/u.test(after));
}

const ONE_RUN = 'These effects belong to one run, and hold no other back. A new run does them again.';

const WHAT_FOLLOWS: Record<ItemKind, string> = {
  item: 'The next run that has this item does it again, with its side effects.',
  effect: 'The next run that comes to this step does it again.',
  event:
    'This event gets a new run when it comes again. Send a webhook again; a file is found again once its workflow is paused and resumed.',
  'first-run': 'The next run counts as a first run, so it marks every new item as done without acting.',
  run: '',
};

function outlookOf(item: Item, { items, effects, around }: Reach): string[] {
  const unknown = effects.filter(({ state }) => state === 'unknown').length;
  const own = items.flatMap((each) => each.own);
  const isImported = item.kind !== 'first-run' && keysOf(item).some((entry) => isFinished(entry) && !holdOf(entry));
  return [
    WHAT_FOLLOWS[item.kind],
    unknown > 0 && `Look first: ${count(unknown, 'effect')} may have happened already.`,
    own.some((entry) => entry.halfway && !isFinished(entry)) &&
      'What earlier runs kept for it is dropped, so finished steps run again, and an approved text is drafted anew.',
    own.some((entry) => entry.state === 'done' && entry.wasEdited) &&
      'The edit that was approved for it is not kept, so its text is drafted anew.',
    ...around.map(reopeningWords),
    outerItems(item).some(({ kind }) => kind === 'event') && 'The event that it came with does not run again.',
    isImported && 'It was imported, so the ledger may not know of every key that holds it back.',
  ].filter((sentence) => typeof sentence === 'string' && sentence !== '') as string[];
}

export function reopeningWords({ ref, own }: Pick<Item, 'ref' | 'own'>): string {
  const steps = own.some((entry) => entry.state === 'done' && entry.keepsWork)
    ? 'Its steps that have acted, and its other items, are not repeated.'
    : 'Its steps without "once" run again too, but its other items do not.';
  return `A run goes through "${ref.key}" again. ${steps}`;
}
