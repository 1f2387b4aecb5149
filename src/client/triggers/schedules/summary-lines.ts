import { timetableOf } from '../../../formats/schedule/timetable.ts';
import { clip, count } from '../../../protocol/clip.ts';
import { isSlotRunId } from '../../../protocol/names.ts';
import { shellCommand } from '../../../protocol/shell-command.ts';
import { isMap } from '../../../protocol/value.ts';
import type { WorkflowStatus } from '../../types.ts';
import { waitsInTheWay } from '../trigger.ts';
import type { ScheduleStatus } from './types.ts';

const MAX_TEXT_LENGTH = 100;

/** What will really fire, which the definition's `schedule` alone does not tell. */
export function scheduleInWords({ id, schedule }: WorkflowStatus, applied?: ScheduleStatus): string | undefined {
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
export function unappliedLine(statuses: WorkflowStatus[], applied: ScheduleStatus[]): string | undefined {
  const [first, ...more] = statuses.filter(
    ({ id, schedule }) => schedule && !isLabel(schedule) && !applied.some((each) => each.id === id),
  );
  const apply = shellCommand('pawl', 'schedule', 'apply', first && more.length === 0 ? first.id : 'ID');
  return first && `Unapplied: nothing will fire until \`${apply}\`.`;
}

const isLabel = (schedule: WorkflowStatus['schedule']) => typeof schedule === 'string' && !timetableOf(schedule);

export function slotsHeldUp({ definition, running }: WorkflowStatus, applied?: ScheduleStatus): string | undefined {
  if (applied?.state !== 'active') return undefined;
  const inTheWay = running.filter(({ waitsInItems }) => !waitsInItems);
  const written = isMap(definition) ? definition.concurrency : undefined;
  const isFull = written !== null && inTheWay.length >= (typeof written === 'number' ? written : 1);
  const run = running.find((each) => waitsInTheWay(each) && (isFull || isSlotRunId(each.runId)));
  return run && `skips every slot of its schedule while a run waits: \`${shellCommand('pawl', 'show', run.runId)}\``;
}
