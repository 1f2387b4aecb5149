import { type ScheduleDescription, ScheduleNotFoundError, type ScheduleSummary } from '@temporalio/client';
import { ignoring } from '../../../protocol/errors.ts';
import { SCHEDULE_PREFIX, scheduleId } from '../../../protocol/names.ts';
import type { Temporal } from '../temporal.ts';
import { SPEC_MEMO_KEY, scheduleOptions, TIMING_MEMO_KEY, type Timing } from './schedule-options.ts';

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
