import { ScheduleAlreadyRunning, type ScheduleDescription } from '@temporalio/client';
import { canonicalZone } from '../../../formats/schedule/time-zones.ts';
import { isScheduleWord, timetableOf } from '../../../formats/schedule/timetable.ts';
import { parseDuration } from '../../../plan/duration.ts';
import type { CatalogEntry } from '../../../project/catalog/catalog.ts';
import { wantsNotices } from '../../../project/catalog/notify-file.ts';
import { readDefinitionState } from '../../../project/temporal/definition-state.ts';
import {
  appliedTiming,
  describeSchedule,
  listSummaries,
  scheduleOptions,
  unlessMissing,
} from '../../../project/temporal/schedules.ts';
import { silenceOf } from '../../../project/temporal/silence.ts';
import type { Temporal } from '../../../project/temporal/temporal.ts';
import { clip, count } from '../../../protocol/clip.ts';
import { isSlotRunId, scheduleId } from '../../../protocol/names.ts';
import { shellCommand } from '../../../protocol/shell-command.ts';
import { isMap } from '../../../protocol/value.ts';
import { inBatches } from '../../in-batches.ts';
import type { WorkflowStatus } from '../../types.ts';
import { type Applied, type Declared, type Trigger, type TriggerFields, waitsInTheWay } from '../trigger.ts';
import type { ScheduleStatus, Timing } from './types.ts';

const TIMES_SHOWN = 3;
const NO_CHANNEL = 'Its "expect" can send no notice until config/notify.json names a channel.';

/** A key of the schedule's memo: how many slots the workflow had refused before this schedule was created. */
const REFUSED_MEMO_KEY = 'pawl:refused-before';

/** Temporal's shortest window is 10 s, and a busy server may be that late without having missed anything. */
const CATCH_UP_MS = { least: 10_000, off: 60_000 };

/** A definition's `schedule`, as a Temporal Schedule. */
const declared: Declared<Timing> = {
  kind: 'schedule',
  meaning: {
    active: 'Each of its times starts a real run, while pawl is up.',
    paused: 'Its times pass without a run until you resume it, and are not made up for.',
    stopped: 'Its times pass without a run until you reset the workflow, and are not made up for.',
  },
  isWrittenIn: ({ schedule }) => !!schedule,
  settingOf: timingOf,
  whyNone: ({ schedule }) => (schedule ? `${JSON.stringify(schedule)} is only a label.` : 'It has no "schedule".'),
  // LocoAgent's definitions say "hourly" as a mere label, and they post.
  whyOnlyByName({ id, schedule, traits }) {
    if (!traits.scheduleIsLabel || !isScheduleWord(schedule)) return undefined;
    return `"${schedule}" is a label to LocoAgent. \`${shellCommand('pawl', 'schedule', 'apply', id)}\` schedules it.`;
  },
  inWords,
  confirm: async ({ project }, { expectMs }) => (expectMs && !wantsNotices(project) ? { problem: NO_CHANNEL } : {}),
  ids: async (temporal) => [...(await listSummaries(temporal)).keys()],
  async read(temporal, id) {
    const schedule = await describeSchedule(temporal, id);
    if (!schedule) return undefined;
    return {
      setting: appliedTiming(schedule),
      paused: schedule.state.paused,
      status: () => statusOf(temporal, id, schedule),
    };
  },
  put,
  remove: ({ client }, id) => client.schedule.getHandle(scheduleId(id)).delete().catch(unlessMissing),
  setPaused({ client }, id, paused) {
    const handle = client.schedule.getHandle(scheduleId(id));
    return paused ? handle.pause('Paused through pawl') : handle.unpause('Resumed through pawl');
  },
};

export const scheduleTrigger: Trigger = {
  list: nextFirings,
  declared,
  summary: { fact: scheduleInWords, heldUp: slotsHeldUp, footnote: unappliedLine },
};

async function put(temporal: Temporal, id: string, timing: Timing): Promise<void> {
  const { schedule } = temporal.client;
  const options = scheduleOptions(id, timing);
  const memo = { [REFUSED_MEMO_KEY]: (await readDefinitionState(temporal, id)).refusedSlots?.count ?? 0 };
  try {
    await schedule.create({ scheduleId: scheduleId(id), ...options, memo });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await schedule.getHandle(scheduleId(id)).update(({ state }) => ({ ...options, state }));
  }
}

async function statusOf(temporal: Temporal, id: string, schedule: ScheduleDescription): ReturnType<Applied['status']> {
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
    kind: 'schedule',
    timing,
    when: inWords(timing),
    state,
    next: state === 'active' ? info.nextActionTimes.slice(0, TIMES_SHOWN).map((time) => time.toISOString()) : [],
    fired: info.numActionsTaken - refused,
    skipped: refused + passed + Number(raw.info?.bufferDropped ?? 0),
    problem: (await silenceOf(temporal, id, schedule))?.text,
  };
}

/** When each schedule fires next, or that it is paused. It takes one call, but may miss a change of the last moment. */
async function nextFirings(temporal: Temporal): ReturnType<Trigger['list']> {
  const firings = await inBatches([...(await listSummaries(temporal))], async ([id, { state, info }]) => {
    if (state.paused) return [id, { schedulePaused: true }] as const;
    // Just after a long sleep, all the listed times have passed.
    const next =
      info.nextActionTimes.find((time) => time.getTime() > Date.now()) ??
      (await describeSchedule(temporal, id))?.info.nextActionTimes[0];
    return [id, { nextRunAt: next?.toISOString() }] as const;
  });
  return new Map<string, Partial<TriggerFields>>(firings);
}

/** Undefined if the definition asks for no schedule. */
function timingOf(entry: CatalogEntry): Timing | undefined {
  const timetable = timetableOf(entry.schedule);
  if (!timetable) return undefined;
  const { cron, every, timezone, jitter, expect, catchUp = true } = timetable;
  const zone = () => canonicalZone(timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone) ?? 'UTC';
  const window = typeof catchUp === 'boolean' ? CATCH_UP_MS.off : parseDuration(catchUp);
  return {
    ...(cron === undefined ? { everyMs: parseDuration(every ?? 0) } : { cron, timezone: zone() }),
    ...(jitter !== undefined && { jitterMs: parseDuration(jitter) }),
    ...(catchUp !== true && { catchUpMs: Math.max(window ?? 0, CATCH_UP_MS.least) }),
    ...(expect !== undefined && { expectMs: parseDuration(expect) }),
  };
}

function inWords({ cron, timezone, everyMs = 0, jitterMs, catchUpMs, expectMs }: Timing): string {
  return [
    cron === undefined ? `every ${exactly(everyMs)}` : `${cron} in ${timezone}`,
    jitterMs && `jitter ${exactly(jitterMs)}`,
    catchUpMs && `at most ${exactly(catchUpMs)} late`,
    expectMs && `expects news within ${exactly(expectMs)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** Writes a duration in the largest unit that needs no rounding, such as "90m". */
function exactly(ms: number): string {
  const lengthOf = (unit: string) => parseDuration(`1${unit}`) ?? 1;
  const unit = ['d', 'h', 'm', 's'].find((each) => ms % lengthOf(each) === 0) ?? 'ms';
  return `${ms / lengthOf(unit)}${unit}`;
}

const MAX_TEXT_LENGTH = 100;

/** What will really fire, which the definition's `schedule` alone does not tell. */
function scheduleInWords({ id, schedule }: WorkflowStatus, applied?: ScheduleStatus): string | undefined {
  const written = schedule
    ? clip(typeof schedule === 'string' ? schedule : JSON.stringify(schedule), MAX_TEXT_LENGTH)
    : '';
  const command = (name: string) => `\`${shellCommand('pawl', 'schedule', name, id)}\``;
  if (!applied) {
    if (!schedule) return undefined;
    return `${written} (${isLabel(schedule) ? 'a label: nothing will fire' : 'unapplied'})`;
  }
  const { state, outdated, skipped, when } = applied;
  const notes = [
    state === 'paused' && `paused: nothing will fire until ${command('resume')}`,
    outdated && `as last applied: its definition differs until ${command('apply')}`,
    skipped > 0 && `${count(skipped, 'slot')} skipped`,
  ].filter(Boolean);
  return `${outdated ? clip(when, MAX_TEXT_LENGTH) : written}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`;
}

/** One line for all those of `statuses` whose `schedule` was never applied. */
function unappliedLine(statuses: WorkflowStatus[], applied: ScheduleStatus[]): string | undefined {
  const [first, ...more] = statuses.filter(
    ({ id, schedule }) => schedule && !isLabel(schedule) && !applied.some((each) => each.id === id),
  );
  const apply = shellCommand('pawl', 'schedule', 'apply', first && more.length === 0 ? first.id : 'ID');
  return first && `Unapplied: nothing will fire until \`${apply}\`.`;
}

const isLabel = (schedule: WorkflowStatus['schedule']) => typeof schedule === 'string' && !timetableOf(schedule);

function slotsHeldUp({ definition, running }: WorkflowStatus, applied?: ScheduleStatus): string | undefined {
  if (applied?.state !== 'active') return undefined;
  const inTheWay = running.filter(({ waitsInItems }) => !waitsInItems);
  const written = isMap(definition) ? definition.concurrency : undefined;
  const isFull = written !== null && inTheWay.length >= (typeof written === 'number' ? written : 1);
  const run = running.find((each) => waitsInTheWay(each) && (isFull || isSlotRunId(each.runId)));
  if (!run) return applied.problem && `is silent: ${applied.problem}`;
  return `skips every slot of its schedule while a run waits: \`${shellCommand('pawl', 'show', run.runId)}\``;
}
