import type { LedgerEntry } from '../types.ts';

/**
 * `item`: of a `dedup`. `effect`: a `once.key` in no item. `run`: the effects that have no key beyond their run.
 * `first-run`: the note that a store has had its first run.
 */
export type ItemKind = 'item' | 'event' | 'effect' | 'run' | 'first-run';

/** One piece of work, such as a row of a spreadsheet. */
export interface LedgerItem extends Pick<LedgerEntry, 'store' | 'key' | 'changedAt' | 'runId' | 'expiresAt'> {
  kind: ItemKind;
  /** The item on one line, as a run's table has it. Absent if its key says as much, or is from 0.1.0. */
  words?: string;
  state: 'running' | 'unknown' | 'unfinished' | 'done' | 'rejected';
  /** The key of the item or event that it is part of. */
  partOf?: string;
  /** Oldest first. */
  effects: LedgerEffect[];
}

export interface LedgerEffect extends LedgerEntry {
  /** The step, from its item on. An imported `once.key` does not say. */
  step?: string;
  /** Only where its item has none: the `words` of the loop's item that it was done for. */
  words?: string;
}

/** A key that keeps an item or a step from being done again, or may. */
export interface Obstacle extends LedgerEntry {
  why: string;
  /** What to type to free it. */
  command: string;
}

/** What doing an item again comes to. */
export interface Redo {
  item: LedgerItem;
  /** The nested items that are forgotten with it. */
  inner: LedgerItem[];
  /** The effects whose keys and receipts are forgotten, so that they happen again. */
  effects: LedgerEffect[];
  /** The finished items around it, which a run goes through again to reach it. */
  reopened: LedgerItem[];
  /** Keys that are kept unless `also` names them, as other items may depend on them. */
  spared: Obstacle[];
  /** What will happen, in sentences. */
  outlook: string[];
  /** The workflow whose run last had the item. Absent if the ledger does not say, or the item waits for an event. */
  next?: { workflow: string; practice: boolean };
  /** Why it cannot be done now. */
  refusal?: string;
  /** Changes whenever any of the above does. */
  version: string;
}

export interface RedoOptions {
  /** Which is meant, if a `dedup` and a `once` key have this name. By default the first. */
  kind?: LedgerEntry['kind'];
  /** Those of `spared` that are to be forgotten too. */
  also?: Pick<LedgerEntry, 'kind' | 'store' | 'key'>[];
  /** Only says what would happen. */
  dryRun?: boolean;
  /** Refuses unless the plan still has this `version`. */
  version?: string;
}

export interface ForgottenKey extends LedgerEntry {
  /** On the first of the keys: what still holds it back, if anything does. */
  heldBy?: Obstacle[];
}
