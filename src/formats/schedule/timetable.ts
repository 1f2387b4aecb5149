import { parseDuration } from '../../plan/duration.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { NativeDefinition } from '../native/schema/definition.ts';
import type { Place } from '../source/place.ts';
import { didYouMean, quote } from '../wording.ts';
import { parseCron } from './parse-cron.ts';
import { canonicalZone } from './time-zones.ts';

type Written = NonNullable<NativeDefinition['schedule']>;

/** A definition's `schedule`, in its long form. */
export type Timetable = Exclude<Written, string>;

const WORDS = ['hourly', 'daily', 'weekly'];
/** Tells a cron string, even a faulty one, from a label such as "2 times a day". */
const MEANT_AS_CRON = /^(@\w|(cron_)?tz=|[\d*?,/-]+\s+[\d*?,/-]+(\s|$))|\s\*(\s|$)/;
const CRON_HINT = 'Write minute, hour, day of the month, month and day of the week, such as "30 9 * * mon-fri".';

export const isScheduleWord = (schedule: unknown) =>
  typeof schedule === 'string' && WORDS.includes(schedule.trim().toLowerCase());

/** The long form of a `schedule`. Undefined for a label such as "2 times a day", which schedules nothing. */
export function timetableOf(schedule: Written | null | undefined): Timetable | undefined {
  if (typeof schedule !== 'string') return schedule ?? undefined;
  const text = schedule.trim().toLowerCase();
  if (isScheduleWord(text)) return { cron: `@${text}` };
  return MEANT_AS_CRON.test(text) ? { cron: schedule.trim() } : undefined;
}

export function checkSchedule(schedule: Written, place: Place): void {
  const { cron, every, timezone } = timetableOf(schedule) ?? {};
  const zone = timezone === undefined ? undefined : canonicalZone(timezone);
  if (timezone !== undefined && zone === undefined) {
    const hint = didYouMean(timezone, Intl.supportedValuesOf('timeZone')) ?? 'Use a name such as "Europe/Paris".';
    place.at('timezone').error(`There is no time zone ${quote(timezone)}.`, hint);
  }
  if (cron !== undefined) checkCron(cron, place.at('cron'));
  else if (every !== undefined) checkInterval(parseDuration(every) ?? 0, zone, place);
  else if (typeof schedule === 'string') {
    const meant = didYouMean(schedule, WORDS);
    if (meant) place.warn(`${quote(schedule)} is a label, and never fires.`, meant);
  }
}

function checkInterval(ms: number, zone: string | undefined, place: Place): void {
  if (ms < 1000 || ms % 1000 !== 0) {
    place.at('every').error('"every" must be a whole number of seconds, at least 1.', 'Give it a unit, as in "30m".');
  }
  if (zone) place.at('timezone').warn('"every" takes no notice of a time zone.', 'For a time of day, use "cron".');
}

function checkCron(cron: string, place: Place): void {
  try {
    parseCron(cron);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    place.error(`${quote(cron)} is not a valid cron string. ${messageOf(error)}`, CRON_HINT);
  }
}
