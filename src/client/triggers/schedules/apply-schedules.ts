import { isDeepStrictEqual } from 'node:util';
import { ScheduleAlreadyRunning } from '@temporalio/client';
import { isError } from '../../../formats/problem.ts';
import { isScheduleWord } from '../../../formats/schedule/timetable.ts';
import { type CatalogEntry, checkDefinition, listDefinitions } from '../../../project/catalog/catalog.ts';
import type { Project } from '../../../project/folder/project.ts';
import { readDefinitionState } from '../../../project/temporal/definition-state.ts';
import { scheduleOptions } from '../../../project/temporal/schedules/schedule-options.ts';
import { appliedTiming, unlessMissing } from '../../../project/temporal/schedules/stored-schedules.ts';
import type { Temporal } from '../../../project/temporal/temporal.ts';
import { PawlError } from '../../../protocol/errors.ts';
import { scheduleId } from '../../../protocol/names.ts';
import { shellCommand } from '../../../protocol/shell-command.ts';
import { isInCatalog, lookUpDefinition } from '../../definitions/definitions.ts';
import type { Session } from '../../session.ts';
import { describeSchedules } from './read-schedules.ts';
import { inWords, REFUSED_MEMO_KEY, timingOf } from './timing.ts';
import type { ScheduleChange, Timing } from './types.ts';

type Step = ScheduleChange & { timing?: Timing };

export async function applySchedules(session: Session, workflows: string[], dryRun = false): Promise<ScheduleChange[]> {
  const { project } = session;
  const entries = listDefinitions(project);
  const schedules = await session.look(async (temporal) => temporal && describeSchedules(temporal, entries));
  const applied = new Map([...(schedules ?? [])].map(([id, schedule]) => [id, appliedTiming(schedule)]));
  const named = workflows.map((name) => (applied.has(name) ? name : idInCatalog(project, name)));
  const hasSchedule = ({ schedule, problems }: CatalogEntry) => schedule || problems.some(isError);
  const all = [...applied.keys(), ...entries.filter(hasSchedule).map(({ id }) => id)].sort();

  const stepOf = (id: string) => stepFor(project, entries, id, applied.get(id));
  const steps = [...new Set(named.length > 0 ? named : all)]
    .map(stepOf)
    .map((step) => (named.length > 0 ? step : unlessLabel(step, entries)));
  for (const step of dryRun ? [] : steps) await session.use((temporal) => carryOut(temporal, step));
  return steps.map(({ timing: _, ...change }) => change);
}

function idInCatalog(project: Project, workflow: string): string {
  const entry = lookUpDefinition(project, workflow);
  if (entry instanceof PawlError) throw entry;
  if (isInCatalog(project, entry)) return entry.id;
  throw new PawlError('usage', `${entry.file} cannot be scheduled where it is. Move it to definitions/.`);
}

function stepFor(project: Project, entries: CatalogEntry[], id: string, applied: Timing | undefined): Step {
  const from = applied && inWords(applied);
  const entry = entries.find((each) => each.id === id);
  // A broken file must not lose its schedule. If no entry has this id, any unreadable file may be the one.
  const suspect = entry ?? entries.find(({ definition, problems }) => definition === null && problems.some(isError));
  const error = suspect && checkDefinition(project, suspect).find(isError);
  if (error) {
    return { id, change: 'skipped', from, reason: `${error.file}:${error.line}: ${error.message}`, broken: true };
  }

  const timing = timingOf(entry);
  if (timing) {
    const change = !applied ? 'created' : isDeepStrictEqual(applied, timing) ? 'unchanged' : 'updated';
    return { id, change, from, to: inWords(timing), timing };
  }
  const label = entry?.schedule ? `${JSON.stringify(entry.schedule)} is only a label.` : 'It has no "schedule".';
  return { id, change: applied ? 'removed' : 'skipped', from, reason: entry ? label : 'Its definition is gone.' };
}

/** LocoAgent's definitions say "hourly" as a mere label, and they post. So `apply` skips one unless it is named. */
function unlessLabel(step: Step, entries: CatalogEntry[]): Step {
  const { id, change } = step;
  const entry = entries.find((each) => each.id === id);
  if (change !== 'created' || !entry?.traits.scheduleIsLabel || !isScheduleWord(entry.schedule)) return step;
  const apply = shellCommand('pawl', 'schedule', 'apply', id);
  return { id, change: 'skipped', reason: `"${entry.schedule}" is a label to LocoAgent. \`${apply}\` schedules it.` };
}

/** Makes one change. It is safe to repeat, and to run beside another `apply`. */
async function carryOut(temporal: Temporal, { id, change, timing }: Step): Promise<void> {
  const { client } = temporal;
  const handle = client.schedule.getHandle(scheduleId(id));
  if (change === 'removed') return handle.delete().catch(unlessMissing);
  if (!timing || change === 'unchanged') return;
  const options = scheduleOptions(id, timing);
  const memo = { [REFUSED_MEMO_KEY]: (await readDefinitionState(temporal, id)).refusedSlots?.count ?? 0 };
  try {
    await client.schedule.create({ scheduleId: handle.scheduleId, ...options, memo });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await handle.update(({ state }) => ({ ...options, state }));
  }
}
