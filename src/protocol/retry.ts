import type { KeyRef } from './key-ref.ts';
import type { Value } from './value.ts';

/** Makes a run the retry of one that has closed. */
export interface RetryRequest {
  runId: string;
  /** A step's id or label. It and all that follows it are run again. */
  from?: string;
}

/** The run that this one is a retry of, at whatever remove, or else itself. */
export const firstRunId = (runId: string) => runId.replace(/\+retry\d+$/, '');

/** A run has one retry at most, so its id says which. */
export function retryRunId(runId: string): string {
  const [, first = runId, count = 0] = /^(.+)\+retry(\d+)$/s.exec(runId) ?? [];
  return `${first}+retry${Number(count) + 1}`;
}

/** What a step did that a retry need not, or must not, do again. */
export type Work = {
  step: string;
  /** Stands for the step's input. */
  fingerprint: string;
  /** For a request or a browser step: its input without the run's id and start, which differ in every retry. */
  sansRun?: string;
  /** For work whose step is gone: how it was sent. */
  channel?: string;
} & (FinishedWork | { key: KeyRef } | { loop: Value } | NumberedItems | Passed);

export interface FinishedWork {
  value: Value;
  /** Why it is unknown what a part of the step did, and the keys that keep that in sight. */
  doubt?: string;
  doubtKeys?: KeyRef[];
  /** The step could have written, but did not. */
  onlyRead?: true;
  /** The step ended on a page that a guess had led to, and that a retry must not go back to. */
  restsOnGuess?: true;
  /** The step is an approval whose text was edited. */
  edited?: true;
}

/** The step was skipped, or is a loop that got through all its items. */
export interface Passed {
  passed: true;
}

/** A digest of each item that a loop has had, at the number that the item has in labels. */
export interface NumberedItems {
  items: string[];
  /** A digest of the field that names each item, such as its `id`; '' for an item that has none. */
  ids?: string[];
}

/** By a step's place in its definition: how it sends, and a digest of how it is written. */
export type Places = Record<string, { channel: string; written: string }>;

/** How far an agent got whose tools have acted, and that has not finished. */
export type UnfinishedLoop = Extract<Work, { loop: Value }>;

/** What one execution of a run hands to a retry. */
export interface Handover {
  /** Oldest first. In a run's last execution, led by what it was handed itself and did not reach. */
  work: Work[];
  /** The labels of steps that may have acted, and have no key to tell. */
  cutOff: string[];
  /** The places of the plan that did the work. */
  places?: Places;
  /** The keys of the work that are still unknown. */
  unknown?: KeyRef[];
  /** From a retry that ended before it had taken anything over: the run to ask instead. */
  instead?: RetryRequest;
}

/** Query of `(isLast: boolean)` that yields `Handover`. A closed workflow answers too, so it costs a run no history. */
export const HANDOVER_QUERY = 'handover';
/** Query that yields the `RunInput`, of a run's first execution. Unlike its history, it comes with large values loaded. */
export const INPUT_QUERY = 'input';
