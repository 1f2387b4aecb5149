import type { Timing } from '../../../project/temporal/schedules.ts';

export type { Timing };

export interface ScheduleStatus {
  /** The definition's id. */
  id: string;
  timing: Timing;
  /** `timing` in words. */
  when: string;
  /** `stopped`: the workflow refuses its slots until `reset`. */
  state: 'active' | 'paused' | 'stopped';
  /** The next three firing times, as Temporal has them. Empty unless it is active. */
  next: string[];
  /** Slots that started a run. */
  fired: number;
  /** Slots that came while the workflow was running, stopped or gone, or that were missed and not made up for. */
  skipped: number;
  /** The definition has changed or is gone, so `apply` would update or remove the schedule. */
  outdated: boolean;
}

export interface ScheduleChange {
  id: string;
  /** `skipped` leaves things as they are, for the `reason` given. */
  change: 'created' | 'updated' | 'removed' | 'unchanged' | 'skipped';
  /** The timing in words, before and after. */
  from?: string;
  to?: string;
  reason?: string;
  /** It was skipped because a definition has an error. */
  broken?: true;
}

/** The Temporal Schedules that are made from the definitions' `schedule`. */
export interface Schedules {
  /**
   * Lists the schedules that have been applied, by id.
   * @example for (const { id, next } of await pawl.schedules.list()) console.log(id, next[0]);
   */
  list(): Promise<ScheduleStatus[]>;
  /**
   * Makes the schedules of these workflows, or of all, match their definitions. A paused one stays paused.
   * @example const changes = await pawl.schedules.apply(['standup']);
   */
  apply(workflows?: string[], options?: { dryRun?: boolean }): Promise<ScheduleChange[]>;
  /**
   * Lets the schedule's slots pass until `resume`. They are not made up for, and an open run goes on.
   * @example await pawl.schedules.pause('standup');
   */
  pause(workflow: string): Promise<ScheduleStatus>;
  /**
   * Lets a paused schedule fire again, from its next slot on.
   * @example const { next } = await pawl.schedules.resume('standup');
   */
  resume(workflow: string): Promise<ScheduleStatus>;
  /**
   * Removes the schedule until the next `apply`. An open run goes on.
   * @example await pawl.schedules.remove('standup');
   */
  remove(workflow: string): Promise<{ id: string }>;
}
