import { listDefinitions } from '../../project/catalog/catalog.ts';
import { inBatches } from '../in-batches.ts';
import type { Session } from '../session.ts';
import { changeFor, statusOf } from './declared.ts';
import type { ScheduleChange, ScheduleStatus } from './schedules/types.ts';
import type { Declared } from './trigger.ts';
import { TRIGGERS } from './triggers.ts';

/** A trigger that a workflow's file declares, or that is applied for it, or both. */
export interface DeclaredTrigger extends Pick<Declared, 'kind' | 'meaning'> {
  applied?: ScheduleStatus;
  /** The `state` of a stopped workflow's trigger does not tell this. */
  paused: boolean;
  /** What `apply` would do, if it were given the workflow's id. */
  change: ScheduleChange;
}

export function triggersOfWorkflow(session: Session, id: string): Promise<DeclaredTrigger[]> {
  const { project } = session;
  const entries = listDefinitions(project);
  const entry = entries.find((each) => each.id === id);
  const kinds = TRIGGERS.flatMap(({ declared }) => declared ?? []);
  return session.look(async (temporal) => {
    const found = await inBatches(kinds, async (declared): Promise<DeclaredTrigger[]> => {
      const applied = temporal && (await declared.read(temporal, id));
      if (!applied && !(entry && declared.isWrittenIn(entry))) return [];
      const { setting: _, ...change } = changeFor(project, entries, declared, id, applied?.setting, true);
      const status = applied && (await statusOf(declared, applied, entries));
      return [{ kind: declared.kind, meaning: declared.meaning, applied: status, paused: !!applied?.paused, change }];
    });
    return found.flat();
  });
}
