import assert from 'node:assert/strict';
import type { WorkflowHandle } from '@temporalio/client';

type Recorded = Pick<WorkflowHandle, 'fetchHistory'>;

/** When the server scheduled and completed the `count` regular activities of one type, in epoch milliseconds. */
export async function activityTimes(workflow: Recorded, type: string, count: number) {
  const events = (await workflow.fetchHistory()).events ?? [];
  const timeOf = ({ eventTime }: (typeof events)[number]) =>
    Number(eventTime?.seconds) * 1000 + Number(eventTime?.nanos) / 1e6;
  const scheduled = events.filter((event) => event.activityTaskScheduledEventAttributes?.activityType?.name === type);
  const ids = new Set(scheduled.map(({ eventId }) => String(eventId)));
  const completed = events.filter((event) =>
    ids.has(String(event.activityTaskCompletedEventAttributes?.scheduledEventId)),
  );
  assert.equal(completed.length, count, `Expected ${count} "${type}" activities, but ${completed.length} completed.`);
  return { scheduled: scheduled.map(timeOf), completed: completed.map(timeOf) };
}

/** The mean time from one activity to the next. What a workflow does to begin and to end is not in it. */
export async function msPerActivity(workflow: Recorded, type: string, count: number): Promise<number> {
  const { scheduled } = await activityTimes(workflow, type, count);
  return (Math.max(...scheduled) - Math.min(...scheduled)) / (count - 1);
}
