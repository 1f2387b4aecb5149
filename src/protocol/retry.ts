import type { KeyRef } from './ledger.ts';
import type { Value } from './value.ts';

/** Makes a run the retry of one that has closed. */
export interface RetryRequest {
  runId: string;
  /** A step's id or label. It and all that follows it are run again. */
  from?: string;
}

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
} & ({ value: Value; doubt?: string } | { key: KeyRef } | { loop: Value });

/** How far an agent got whose tools have acted, and that has not finished. */
export type UnfinishedLoop = Extract<Work, { loop: Value }>;

/** What one execution of a run hands to a retry. */
export interface Handover {
  /** Oldest first. In a run's last execution, led by what it was handed itself and did not reach. */
  work: Work[];
  /** The labels of steps that may have acted, and have no key to tell. */
  cutOff: string[];
  /** From a retry that ended before it had taken anything over: the run to ask instead. */
  instead?: RetryRequest;
}

/** Query of `(isLast: boolean)` that yields `Handover`. A closed workflow answers too, so it costs a run no history. */
export const HANDOVER_QUERY = 'handover';
/** Query that yields the `RunInput`, of a run's first execution. Unlike its history, it comes with large values loaded. */
export const INPUT_QUERY = 'input';
