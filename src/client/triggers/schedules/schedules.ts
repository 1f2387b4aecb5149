import type { ScheduleHandle } from '@temporalio/client';
import { listDefinitions } from '../../../project/catalog/catalog.ts';
import { describeSchedule, unlessMissing } from '../../../project/temporal/schedules/stored-schedules.ts';
import { PawlError } from '../../../protocol/errors.ts';
import { scheduleId } from '../../../protocol/names.ts';
import { shellCommand } from '../../../protocol/shell-command.ts';
import { lookUpDefinition } from '../../definitions/definitions.ts';
import type { Session } from '../../session.ts';
import { applySchedules } from './apply-schedules.ts';
import { listSchedules, toScheduleStatus } from './read-schedules.ts';
import type { ScheduleStatus, Schedules } from './types.ts';

export function schedulesOf(session: Session): Schedules {
  return {
    list: () => listSchedules(session),
    apply: (workflows = [], { dryRun } = {}) => applySchedules(session, workflows, dryRun),
    pause: (workflow) =>
      session.despiteStandby((session) => patch(session, workflow, (handle) => handle.pause('Paused through pawl'))),
    resume: (workflow) => patch(session, workflow, (handle) => handle.unpause('Resumed through pawl')),
    async remove(workflow) {
      const id = await scheduledId(session, workflow);
      await session.despiteStandby((session) =>
        session.use(({ client }) => client.schedule.getHandle(scheduleId(id)).delete().catch(unlessMissing)),
      );
      return { id };
    },
  };
}

async function patch(
  session: Session,
  workflow: string,
  change: (handle: ScheduleHandle) => Promise<void>,
): Promise<ScheduleStatus> {
  const id = await scheduledId(session, workflow);
  return session.use(async (temporal) => {
    const handle = temporal.client.schedule.getHandle(scheduleId(id));
    await change(handle);
    return toScheduleStatus(temporal, id, await handle.describe(), listDefinitions(session.project));
  });
}

/** A schedule can outlive its definition, and is then named by its id. */
async function scheduledId(session: Session, workflow: string): Promise<string> {
  const entry = lookUpDefinition(session.project, workflow);
  const id = entry instanceof PawlError ? workflow : entry.id;
  if (await session.look(async (temporal) => temporal && describeSchedule(temporal, id))) return id;
  if (entry instanceof PawlError) throw entry;
  const apply = shellCommand('pawl', 'schedule', 'apply', id);
  throw new PawlError('not-found', `"${id}" is not scheduled. \`${apply}\` makes a schedule from its definition.`);
}
