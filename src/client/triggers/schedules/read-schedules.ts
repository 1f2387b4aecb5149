import { isDeepStrictEqual } from 'node:util';
import type { ScheduleDescription } from '@temporalio/client';
import { type CatalogEntry, listDefinitions } from '../../../project/catalog/catalog.ts';
import { readDefinitionState } from '../../../project/temporal/definition-state.ts';
import {
  appliedTiming,
  describeSchedule,
  listSummaries,
} from '../../../project/temporal/schedules/stored-schedules.ts';
import type { Temporal } from '../../../project/temporal/temporal.ts';
import { inBatches } from '../../in-batches.ts';
import type { Session } from '../../session.ts';
import { inWords, REFUSED_MEMO_KEY, timingOf } from './timing.ts';
import type { ScheduleStatus } from './types.ts';

const TIMES_SHOWN = 3;

export function listSchedules(session: Session): Promise<ScheduleStatus[]> {
  const entries = listDefinitions(session.project);
  return session.look(async (temporal) => {
    if (!temporal) return [];
    const applied = [...(await describeSchedules(temporal, entries))];
    return inBatches(applied, ([id, schedule]) => toScheduleStatus(temporal, id, schedule, entries));
  });
}

/** The applied schedules by their definition's id. Temporal's list lags, so those of `entries` are also looked up. */
export async function describeSchedules(temporal: Temporal, entries: CatalogEntry[]) {
  const ids = new Set([...(await listSummaries(temporal)).keys(), ...entries.filter(timingOf).map(({ id }) => id)]);
  const found = await inBatches([...ids].sort(), async (id) => {
    const schedule = await describeSchedule(temporal, id);
    return schedule ? [[id, schedule] as const] : [];
  });
  return new Map(found.flat());
}

export async function toScheduleStatus(
  temporal: Temporal,
  id: string,
  schedule: ScheduleDescription,
  entries: CatalogEntry[],
): Promise<ScheduleStatus> {
  const { info, raw } = schedule;
  const { stopped, refusedSlots } = await readDefinitionState(temporal, id);
  const refusedSince = (refusedSlots?.count ?? 0) - Number(schedule.memo?.[REFUSED_MEMO_KEY] ?? 0);
  // The definition's state was read after the schedule, so it may count a slot that the schedule does not yet.
  const refused = Math.min(refusedSince, info.numActionsTaken);
  const passed = info.numActionsSkippedOverlap + info.numActionsMissedCatchupWindow;
  const state = stopped ? 'stopped' : schedule.state.paused ? 'paused' : 'active';
  const timing = appliedTiming(schedule);
  return {
    id,
    timing,
    when: inWords(timing),
    state,
    next: state === 'active' ? info.nextActionTimes.slice(0, TIMES_SHOWN).map((time) => time.toISOString()) : [],
    fired: info.numActionsTaken - refused,
    skipped: refused + passed + Number(raw.info?.bufferDropped ?? 0),
    outdated: !isDeepStrictEqual(timing, timingOf(entries.find((entry) => entry.id === id))),
  };
}

/** When each schedule that is not paused fires next. It takes one call, but may miss a change of the last moment. */
export async function nextFirings(temporal: Temporal): Promise<Map<string, { nextRunAt: string }>> {
  const active = [...(await listSummaries(temporal))].filter(([, { state }]) => !state.paused);
  const firings = await inBatches(active, async ([id, { info }]) => {
    // Just after a long sleep, all the listed times have passed.
    const next =
      info.nextActionTimes.find((time) => time.getTime() > Date.now()) ??
      (await describeSchedule(temporal, id))?.info.nextActionTimes[0];
    return next ? [[id, { nextRunAt: next.toISOString() }] as const] : [];
  });
  return new Map(firings.flat());
}
