import { timetableOf } from '../../../formats/schedule/timetable.ts';
import { clip } from '../../../protocol/clip.ts';
import { isSlotRunId } from '../../../protocol/names.ts';
import { shellCommand } from '../../../protocol/shell-command.ts';
import { isMap } from '../../../protocol/value.ts';
import type { OpenRunStatus, WorkflowStatus } from '../../types.ts';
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
    skipped > 0 && `${skipped} ${skipped === 1 ? 'slot' : 'slots'} skipped`,
  ].filter(Boolean);
  return `${outdated ? clip(when, MAX_TEXT_LENGTH) : written}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`;
}

/** One line for all those of `statuses` whose `schedule` was never applied. */
export function unappliedLine(statuses: WorkflowStatus[], applied: ScheduleStatus[]): string[] {
  const [first, ...more] = statuses.filter(
    ({ id, schedule }) => schedule && !isLabel(schedule) && !applied.some((each) => each.id === id),
  );
  const apply = shellCommand('pawl', 'schedule', 'apply', first && more.length === 0 ? first.id : 'ID');
  return first ? [`Unapplied: nothing will fire until \`${apply}\`.`] : [];
}

const isLabel = (schedule: WorkflowStatus['schedule']) => typeof schedule === 'string' && !timetableOf(schedule);

/** A line for a schedule or a daemon that starts nothing because of a run that waits. */
export function startsHeldUp({ id, definition, running, daemon }: WorkflowStatus, applied?: ScheduleStatus): string[] {
  const inTheWay = running.filter(({ waitsInItems }) => !waitsInItems);
  const written = isMap(definition) ? definition.concurrency : undefined;
  const isFull = written !== null && inTheWay.length >= (typeof written === 'number' ? written : 1);
  const waiting = inTheWay.filter(isWaiting).map(({ runId }) => runId);
  const slot = applied?.state === 'active' && waiting.find((runId) => isFull || isSlotRunId(runId));
  const cycle = waiting.find((runId) => runId === daemon?.runId);
  const show = (runId: string) => `\`${shellCommand('pawl', 'show', runId)}\``;
  return [
    slot && `- \`${id}\` skips every slot of its schedule while a run waits: ${show(slot)}`,
    cycle && `- \`${id}\` starts no cycle of its daemon while a run waits: ${show(cycle)}`,
  ].flatMap((line) => line || []);
}

function isWaiting({ inbox, active }: OpenRunStatus): boolean {
  return inbox.length > 0 || (active.length > 0 && active.every(({ doing }) => doing.startsWith('waiting')));
}
