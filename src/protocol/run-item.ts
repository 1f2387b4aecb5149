import type { KeyRef } from './key-ref.ts';
import type { Value } from './value.ts';

/** In the order in which a summary names them. The manual's page on retries says what each means. */
export const ITEM_STATES = [
  'unknown',
  'failed',
  'partial',
  'settled',
  'waiting',
  'running',
  'done',
  'left out',
  'done before',
  'rejected',
  'skipped',
  'deferred',
  'stopped',
  'not reached',
] as const;
export type ItemState = (typeof ITEM_STATES)[number];

/** What became of one item of an `each`, in one run. */
export interface RunItem {
  /** Its label, such as `rows[2]`, which begins the labels of its steps. */
  label: string;
  /** The label of the item that its loop lies in. */
  within?: string;
  /** The item in a few words. */
  name: string;
  /** Its `dedup` key. */
  key?: string;
  status: ItemState;
  /** What it sent or would have sent, or the draft that waits. */
  text?: string;
  /** Those of its `once` steps. */
  receipts: { step: string; receipt: Value }[];
  /** What went wrong, why it was passed over, or how its doubt was settled. */
  error?: string;
  /** The earlier run that dealt with it. */
  earlierRunId?: string;
  /** The label of the step that tells most about it: the one that went wrong, or else the last that acted. */
  step?: string;
}

/** One line of a run's item file. A line of a step adds to the innermost item whose label begins the step's. */
export type ItemNote =
  | { kind: 'listed'; label: string; item: Value; key?: string; store?: string }
  | { kind: 'status'; label: string; status: ItemState; error?: string; earlierRunId?: string }
  | { kind: 'doubt'; label: string; ref: KeyRef }
  | StepNote;

export interface StepNote {
  kind: 'step';
  label: string;
  /** `asks` is of a question to a person, before and after the answer. The others are of a step that has an effect, or has failed. */
  event: 'asks' | 'begun' | 'acted' | 'reused' | 'left out' | 'failed';
  text?: string;
  receipt?: Value;
  error?: string;
}

/** Such as "2 failed, 8 done". */
export function tallyOf(counts: Partial<Record<ItemState, number>>): string {
  return ITEM_STATES.flatMap((state) => (counts[state] ? `${counts[state].toLocaleString('en')} ${state}` : [])).join(
    ', ',
  );
}

export const ITEMS_ABRIDGED = 'This run has so many items that those from its middle are no longer listed.';
