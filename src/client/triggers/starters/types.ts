import type { BatchState, DaemonState } from '../../../protocol/starters.ts';
import type { StartOptions, StopOptions, WaitOptions } from '../../types.ts';

/** Something on the server that starts runs. It goes on when this client is closed. */
interface Starter<State> {
  /**
   * Yields the state whenever it has changed, until the daemon or batch ends. Quick changes may come as one.
   * @example for await (const { results } of (await pawl.runDue()).watch()) console.log(results.length);
   */
  watch(options?: WaitOptions): AsyncIterable<State>;
  /**
   * Stops its open runs and starts no more, without waiting. The workflows stay free to run.
   * @example await (await pawl.daemon('watch-value')).stop();
   */
  stop(options?: StopOptions): Promise<void>;
}

export interface Daemon extends Starter<DaemonState> {
  /** The definition's id. */
  id: string;
}

export interface DaemonOptions extends Pick<StartOptions, 'config' | 'input' | 'env' | 'cwd' | 'onWarning'> {
  /** From the end of one run to the start of the next. Default: an hour. */
  intervalMs?: number;
}

export interface Batch extends Starter<BatchState> {
  /** The names that are no workflow's. */
  missing: string[];
}

export type BatchOptions = Pick<StartOptions, 'env' | 'cwd'>;

/** A workflow whose `schedule` is "daily". */
export interface DailyWorkflow {
  id: string;
  platform: string | null;
  /** Why the workflow is not due; absent if it is. */
  skipped?: string;
}

export interface DueOptions {
  /** Only this platform's workflows. */
  platform?: string;
}
