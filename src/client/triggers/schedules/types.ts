import type { Timing } from '../../../project/temporal/schedules.ts';
import type { EventKind } from '../../../protocol/events.ts';

export type { Timing };

/** A definition's `schedule`, or one key of its `on`, as it was applied. */
export interface ScheduleStatus {
  /** The definition's id. */
  id: string;
  kind: 'schedule' | EventKind;
  /** Empty for an event. */
  timing: Timing;
  /** What was applied, in words. */
  when: string;
  /** `stopped`: the workflow refuses its slots until `reset`. */
  state: 'active' | 'paused' | 'stopped';
  /** What becomes of its times or events in that state, in words. */
  meaning: string;
  /** The next three firing times, as Temporal has them. Empty unless it is an active schedule. */
  next: string[];
  /** Slots or events that started a run. */
  fired: number;
  /** Slots that came while the workflow was running, stopped or gone, or that were missed and not made up for. */
  skipped: number;
  /** Where a webhook listens. */
  url?: string;
  /** How many runs of the workflow's events wait to begin. */
  queued?: number;
  /** What is amiss, and what to do. */
  problem?: string;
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
  /** Where a webhook listens. */
  url?: string;
  /** It is applied, but does not do all its work until this is mended. */
  problem?: string;
  /** It was skipped because a definition has an error. */
  broken?: true;
}

/** What is made from the definitions' `schedule` and `on`. */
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
