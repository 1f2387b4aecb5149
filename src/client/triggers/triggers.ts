import type { Temporal } from '../../project/temporal/temporal.ts';
import { daemonWorkflowId } from '../../protocol/names.ts';
import type { StopOptions, WorkflowStatus } from '../types.ts';
import { nextFirings } from './schedules/read-schedules.ts';
import { hasDaemon, listDaemons } from './starters/daemon.ts';
import { stopStarter } from './starters/starter.ts';

/** The fields of a workflow's status that its triggers fill in. */
type TriggerFields = Pick<WorkflowStatus, 'nextRunAt' | 'daemon'>;

/** A standing way to start a workflow's runs. `status`, `stop`, `delete` and `run-due` know of one only through this. */
interface Trigger {
  /** The workflows that have this trigger, by id. The list may miss a change of the last moment. */
  list(temporal: Temporal): Promise<Map<string, Partial<TriggerFields>>>;
  /** Set if a workflow with this trigger counts as running between its runs too, until `pawl stop` ends the trigger. */
  keepsRunning?: {
    /** Completes "It is still running, as …". */
    as: string;
    isOpen(temporal: Temporal, id: string): Promise<boolean>;
    stop(temporal: Temporal, id: string, options: StopOptions): Promise<void>;
  };
}

const TRIGGERS: Trigger[] = [
  { list: nextFirings },
  {
    list: listDaemons,
    keepsRunning: {
      as: 'a daemon',
      isOpen: hasDaemon,
      stop: (temporal, id, options) => stopStarter(temporal, daemonWorkflowId(id), options),
    },
  },
];

export const NO_TRIGGERS: TriggerFields = { nextRunAt: null, daemon: null };

/** Lists every trigger once, and returns a function that tells what they mean for one workflow. */
export async function readTriggers(temporal: Temporal) {
  const lists = await Promise.all(TRIGGERS.map((trigger) => trigger.list(temporal)));
  return (id: string): { fields: TriggerFields; keptRunning: boolean } => {
    const found = lists.map((list) => list.get(id));
    const [nextRunAt = null] = found.flatMap((fields) => fields?.nextRunAt ?? []).sort();
    const keptRunning = TRIGGERS.some(({ keepsRunning }, index) => keepsRunning && found[index]);
    return { fields: Object.assign({ ...NO_TRIGGERS }, ...found, { nextRunAt }), keptRunning };
  };
}

/** The triggers that keep this workflow running now, in words. */
export async function keptRunningBy(temporal: Temporal, id: string): Promise<string[]> {
  const open = TRIGGERS.map(async ({ keepsRunning: each }) =>
    each && (await each.isOpen(temporal, id)) ? [each.as] : [],
  );
  return (await Promise.all(open)).flat();
}

export async function stopTriggers(temporal: Temporal, id: string, options: StopOptions): Promise<void> {
  for (const { keepsRunning } of TRIGGERS) await keepsRunning?.stop(temporal, id, options);
}
