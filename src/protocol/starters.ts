import type { Refusal, RunInput, RunStatus } from './run.ts';

/* Slots, daemons and batches are workflows that start runs. They take a run's `stop` signal, and pass it on. */

/** Signal from a run to its starter, with a `WaitNotice`. */
export const WAITING_SIGNAL = 'waiting';

/** What a run waits for: only its `dedup` items, so that it fills no `concurrency`, or else a person. */
export type WaitKind = 'items' | 'person';

export interface WaitNotice {
  runId: string;
  kind: WaitKind;
  stepsCompleted: number;
  stepsTotal: number;
}

/** How a run that was to be started went. */
export interface RunOutcome {
  /** `waiting`: the run is still open, and its starter went on without it. */
  status: RunStatus | 'skipped' | 'waiting';
  stepsCompleted: number;
  stepsTotal: number;
  /** Absent if it was skipped. */
  runId?: string;
  /** The start of the run's error. Its record has the whole text. */
  error?: string;
  /** Why the run was skipped. */
  skipped?: string;
}

export const skippedAs = (skipped: string): RunOutcome => ({
  status: 'skipped',
  stepsCompleted: 0,
  stepsTotal: 0,
  skipped,
});

export const SKIPPED_WHEN: Record<Exclude<Refusal['code'], 'refused'>, string> = {
  stopped: 'stopped',
  busy: 'already running',
};

export interface DaemonState {
  /** The pause from the end of one cycle to the start of the next. */
  intervalMs: number;
  /** How many cycles have ended. */
  cycles: number;
  last?: RunOutcome;
  /** The open run, during a cycle. */
  runId?: string;
  /** When the next cycle begins, during the pause ahead of it. */
  nextRunAt?: string;
}

export interface DaemonInput {
  id: string;
  input: RunInput;
  state: DaemonState;
}

export interface BatchItem {
  /** The definition's id. */
  id: string;
  platform: string | null;
  runId: string;
  input: RunInput;
}

export type BatchResult = Pick<BatchItem, 'id' | 'platform'> & RunOutcome;

export interface BatchState {
  running: Pick<BatchItem, 'id' | 'runId'>[];
  /** The runs, in the order in which they ended. */
  results: BatchResult[];
}

export interface BatchInput {
  /** The queues run side by side, and each runs its workflows in order. */
  queues: BatchItem[][];
  state: BatchState;
}
