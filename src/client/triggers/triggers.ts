import type { Temporal } from '../../project/temporal/temporal.ts';
import type { StopOptions } from '../types.ts';
import { filesTrigger, webhookTrigger } from './events/event-trigger.ts';
import { scheduleTrigger } from './schedules/schedule-trigger.ts';
import { daemonTrigger } from './starters/daemon.ts';
import type { Trigger, TriggerFields } from './trigger.ts';
import type { TriggerKind } from './trigger-words.ts';

const KINDS: Record<TriggerKind, Trigger> = {
  schedule: scheduleTrigger,
  webhook: webhookTrigger,
  files: filesTrigger,
  daemon: daemonTrigger,
};

export const TRIGGERS = Object.values(KINDS);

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
