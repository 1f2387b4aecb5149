import { grouped, LIMITS, megabytes } from '../../../protocol/limits.ts';
import type { Value } from '../../../protocol/value.ts';
import { bytesOf, excessOf } from '../../weigh.ts';
import { ExpressionError } from './expression-error.ts';

/*
 * Work is counted rather than timed, so that a replay fails where the run did. One operation is one node of an
 * expression; passing over text or a list costs less for each character or entry.
 * The count also sets a run's timers and its continue-as-new, so a change to any cost changes how open runs replay.
 */

const CHARACTERS_AN_OPERATION = 256;
const ENTRIES_AN_OPERATION = 8;
const WRITTEN_BYTES_AN_OPERATION = 64;

export class OverworkError extends ExpressionError {}

let done = 0;
let ceiling = Number.POSITIVE_INFINITY;

/** The operations of every expression so far. Only differences mean anything. */
export const operationsSpent = () => done;

/** Holds `work` to what one expression may do, unless a caller holds it to less. */
export function metered<T>(work: () => T): T {
  const outer = ceiling;
  ceiling = Math.min(outer, done + LIMITS.operations);
  try {
    return work();
  } finally {
    ceiling = outer;
  }
}

/** For work that a replay does not repeat, as a query's. Its operations leave no trace in the count. */
export function uncounted<T>(work: () => T): T {
  const before = done;
  try {
    return work();
  } finally {
    done = before;
  }
}

export function spend(operations: number): void {
  done += operations;
  if (done <= ceiling) return;
  throw new OverworkError(
    `It takes more than ${grouped(LIMITS.operations)} operations. Do work of this size in a script.`,
  );
}

/** Counts one pass over the characters or the entries of a value. */
export function spendOnPass(value: Value): void {
  if (typeof value === 'string') spend(value.length / CHARACTERS_AN_OPERATION);
  else if (Array.isArray(value)) spend(value.length / ENTRIES_AN_OPERATION);
  else if (typeof value === 'object' && value !== null) spend(Object.keys(value).length);
}

/** Counts going through all the parts of a value, such as writing it out. */
export function spendOnWhole(value: Value): void {
  if (typeof value === 'object') spend(bytesOf(value) / WRITTEN_BYTES_AN_OPERATION);
}

export function withinLimits<Made extends Value>(value: Made): Made {
  const excess = typeof value === 'object' || typeof value === 'string' ? excessOf(value) : undefined;
  if (excess) throw tooLarge(excess);
  return value;
}

/** Ahead of making text, which could use up the memory before it is looked at. */
export function expectText(length: number): void {
  if (length > LIMITS.valueBytes) throw tooLarge(`is larger than ${megabytes(LIMITS.valueBytes)}`);
}

const tooLarge = (excess: string) => new ExpressionError(`The result ${excess}. Keep data of this size in a file.`);
