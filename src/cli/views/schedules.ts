import type { ScheduleChange, ScheduleStatus } from '../../client/index.ts';
import { colors as c, oneLine, plain, table, tinted } from '../text.ts';

const MOST_WHEN_CHARS = 80;
const NO_SCHEDULES = 'Nothing is scheduled. Give a definition a "schedule" or an "on", then run `pawl schedule apply`.';

export function schedulesView(schedules: ScheduleStatus[]): string {
  if (schedules.length === 0) return NO_SCHEDULES;
  const rows = schedules.flatMap(({ id, kind, state, when, timing, fired, skipped, next, url, queued }) => {
    const times = next.map((time) => clockTime(time, timing.timezone));
    const [first = '-', ...later] = [...times, ...(url ? [url] : []), ...(queued ? [`${queued} queued`] : [])];
    return [
      [
        c.bold(oneLine(id)),
        tinted(state),
        oneLine(when, MOST_WHEN_CHARS),
        String(fired),
        kind === 'schedule' ? String(skipped) : '-',
        first,
      ],
      ...later.map((time) => ['', '', '', '', '', c.dim(time)]),
    ];
  });
  const outdated = schedules.filter((schedule) => schedule.outdated).map(({ id }) => oneLine(id));
  const advice = c.yellow(`\n\nChanged or gone since \`pawl schedule apply\`: ${outdated.join(', ')}`);
  return (
    table(rows, ['ID', 'STATE', 'WHEN', 'FIRED', 'SKIPPED', 'NEXT']) +
    schedules.map(heldLine).join('') +
    (outdated.length > 0 ? advice : '') +
    problemLines(schedules)
  );
}

const heldLine = ({ id, kind, state, meaning }: ScheduleStatus) =>
  state === 'active' ? '' : c.dim(`\n\n${oneLine(id)} (${kind}): ${meaning}`);

export function changesView(changes: ScheduleChange[]): string {
  if (changes.length === 0) return NO_SCHEDULES;
  const tints = { created: c.green, updated: c.cyan, removed: c.yellow, unchanged: c.dim, skipped: c.dim };
  const listed = table(
    changes.map(({ id, change, from, to, reason, broken }) => [
      (broken ? c.red : tints[change])(change),
      c.bold(oneLine(id)),
      oneLine(reason ?? (change === 'updated' ? `${from} -> ${to}` : (to ?? ''))),
    ]),
  );
  const urls = changes.map(({ id, url }) => (url ? `\n\n${oneLine(id)} listens at ${c.cyan(url)}` : ''));
  return listed + urls.join('') + problemLines(changes);
}

function problemLines(all: { id: string; problem?: string }[]): string {
  return all.map(({ id, problem }) => (problem ? c.yellow(`\n\n${oneLine(id)}: ${plain(problem)}`) : '')).join('');
}

/** Such as "Sun 2027-03-14 03:00:00 GMT-4". Without a zone, in this machine's. */
export function clockTime(time: string, timeZone?: string): string {
  const date = new Date(time);
  const weekday = date.toLocaleDateString('en', { timeZone, weekday: 'short' });
  // Swedish writes dates as ISO 8601 does.
  return `${weekday} ${date.toLocaleString('sv', { timeZone, timeZoneName: 'shortOffset' }).replace('−', '-')}`;
}
