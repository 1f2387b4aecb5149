import type { ScheduleDescription, ScheduleOptions, ScheduleSpec, ScheduleSummary } from '@temporalio/client';
import { DAYS_OF_WEEK, MONTHS, ScheduleNotFoundError } from '@temporalio/client';
import { firingsOf } from '../../formats/schedule/firings.ts';
import { shortHash } from '../../plan/short-hash.ts';
import { ignoring } from '../../protocol/errors.ts';
import {
  RUN_QUEUE,
  SCHEDULE_PREFIX,
  SLOT_TYPE,
  STARTER_TASK_TIMEOUT_MS,
  scheduleId,
  slotWorkflowIdStem,
} from '../../protocol/names.ts';
import type { Temporal } from './temporal.ts';

/** A definition's `schedule` as it was applied. It has either `cron` or `everyMs`. */
export interface Timing {
  cron?: string;
  /** With `cron`: the definition's, else that of the machine that applied it. */
  timezone?: string;
  everyMs?: number;
  jitterMs?: number;
  /** How late a missed slot may still start a run. Absent: up to a year. */
  catchUpMs?: number;
  /** How long nothing new may come before a notice says so. */
  expectMs?: number;
}

/** The timing is kept in the memo of a schedule's action: Temporal rewrites a spec, and cannot update its own memo. */
const TIMING_MEMO_KEY = 'pawl:timing';

/** The same memo has a hash of the spec that was made from the timing. The schedules of 0.1.0 have none. */
const SPEC_MEMO_KEY = 'pawl:spec';

const YEAR_MS = 365 * 86_400_000;

export function scheduleOptions(id: string, timing: Timing): Pick<ScheduleOptions, 'spec' | 'action' | 'policies'> {
  const spec = { ...timesOf(timing), jitter: timing.jitterMs };
  return {
    spec,
    action: {
      type: 'startWorkflow',
      workflowType: SLOT_TYPE,
      workflowId: slotWorkflowIdStem(id),
      args: [id],
      taskQueue: RUN_QUEUE,
      workflowTaskTimeout: STARTER_TASK_TIMEOUT_MS,
      memo: { [TIMING_MEMO_KEY]: timing, [SPEC_MEMO_KEY]: shortHash(JSON.stringify(spec)) },
    },
    // Missed slots come due together, so the first starts a run and the others overlap with it.
    policies: { overlap: 'SKIP', catchupWindow: timing.catchUpMs ?? YEAR_MS },
  };
}

function timesOf({ cron, timezone = 'UTC', everyMs = 0 }: Timing): ScheduleSpec {
  if (cron === undefined) return { intervals: [{ every: everyMs }] };
  const { calendars, moments } = firingsOf(cron, timezone, new Date().getUTCFullYear());
  return {
    timezone,
    calendars: calendars.map(({ year, month, dayOfMonth, dayOfWeek, hour, minute }) => ({
      year: asRanges(year),
      month: MONTHS.filter((_, index) => month.includes(index + 1)),
      dayOfMonth: asRanges(dayOfMonth),
      dayOfWeek: DAYS_OF_WEEK.filter((_, index) => dayOfWeek.includes(index)),
      hour: asRanges(hour),
      minute: asRanges(minute),
      comment: cron,
    })),
    // A spec cannot name a single moment. But intervals count from 1970, so one this long ends then, and next in the 2080s.
    intervals: moments.map((every) => ({ every })),
  };
}

function asRanges(ascending: number[]): { start: number; end: number }[] {
  const ranges: { start: number; end: number }[] = [];
  for (const value of ascending) {
    const last = ranges.at(-1);
    if (last?.end === value - 1) last.end = value;
    else ranges.push({ start: value, end: value });
  }
  return ranges;
}

/** Lists pawl's schedules by their definition's id. It takes one call, but may miss a change of the last moment. */
export async function listSummaries({ client }: Temporal): Promise<Map<string, ScheduleSummary>> {
  const summaries = new Map<string, ScheduleSummary>();
  for await (const summary of client.schedule.list()) {
    const { scheduleId: name } = summary;
    if (name.startsWith(SCHEDULE_PREFIX)) summaries.set(name.slice(SCHEDULE_PREFIX.length), summary);
  }
  return summaries;
}

export function describeSchedule({ client }: Temporal, id: string): Promise<ScheduleDescription | undefined> {
  return client.schedule.getHandle(scheduleId(id)).describe().catch(unlessMissing);
}

export const unlessMissing = ignoring(ScheduleNotFoundError);

export const appliedTiming = ({ action }: ScheduleDescription) => (action.memo?.[TIMING_MEMO_KEY] ?? {}) as Timing;

/**
 * Writes a schedule anew if its timing would now be stored differently: after an upgrade, in a new year, or under new
 * rules for its zone. Its timing, its pause and its counts stay.
 */
export async function renewSchedules(temporal: Temporal): Promise<void> {
  for (const id of (await listSummaries(temporal)).keys()) {
    const stored = await describeSchedule(temporal, id);
    if (!stored?.action.memo?.[TIMING_MEMO_KEY]) continue;
    const { action } = scheduleOptions(id, appliedTiming(stored));
    if (action.memo?.[SPEC_MEMO_KEY] === stored.action.memo[SPEC_MEMO_KEY]) continue;
    await temporal.client.schedule
      .getHandle(stored.scheduleId)
      .update((latest) => ({ ...scheduleOptions(id, appliedTiming(latest)), state: latest.state }))
      .catch(unlessMissing);
  }
}
