import { type Calendar, parseCron } from './parse-cron.ts';
import { type ClockChange, clockChanges } from './time-zones.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const YEARS_AHEAD = 4;
/** The years that Temporal takes. */
const ALL_YEARS = Array.from({ length: 101 }, (_, index) => 2000 + index);

export type DatedCalendar = Calendar & { year: number[] };

/** When a cron string fires: at these times on its zone's clocks, and at these moments besides. */
export interface Firings {
  calendars: DatedCalendar[];
  moments: number[];
}

/**
 * Temporal leaves out a time that the clocks skip, and fires twice at one that they repeat or at the hour before it.
 * So the hours around each change of this year and the next few are cut out of the calendars, and given as moments.
 */
export function firingsOf(cron: string, zone: string, thisYear: number): Firings {
  const written = parseCron(cron);
  const everyHour = written.every(({ hour }) => hour.length === 24);
  const keepsPace = everyHour || cron.trim().startsWith('*');
  const firings: Firings = { calendars: written.map((calendar) => ({ ...calendar, year: ALL_YEARS })), moments: [] };
  for (const change of clockChanges(zone, Date.UTC(thisYear, 0), Date.UTC(thisYear + YEARS_AHEAD + 1, 0))) {
    if (everyHour && Math.abs(change.after - change.before) === HOUR_MS) continue;
    for (const hour of hoursAround(change)) {
      const due = written.filter((calendar) => firesIn(calendar, hour));
      const clocks = due.flatMap(({ minute }) => minute.map((each) => hour + each * MINUTE_MS));
      firings.moments.push(...clocks.flatMap((clock) => momentsOf(clock, change, keepsPace)));
      firings.calendars = firings.calendars.flatMap((calendar) => without(calendar, hour));
    }
  }
  return { ...firings, moments: [...new Set(firings.moments)].sort((a, b) => a - b) };
}

/* From here on, an `hour` or a `clock` is a time on the zone's clocks, counted as if the zone were UTC. */

function hoursAround({ at, before, after }: ClockChange): number[] {
  const first = Math.floor((at + Math.min(before, after)) / HOUR_MS) - 1;
  const end = Math.ceil((at + Math.max(before, after)) / HOUR_MS);
  return Array.from({ length: end - first }, (_, index) => (first + index) * HOUR_MS);
}

function momentsOf(clock: number, { at, before, after }: ClockChange, keepsPace: boolean): number[] {
  const [byOldClocks, byNewClocks] = [clock - before, clock - after];
  const shown = [...(byOldClocks < at ? [byOldClocks] : []), ...(byNewClocks >= at ? [byNewClocks] : [])];
  if (shown.length > 0) return keepsPace ? shown : shown.slice(0, 1);
  // A time that is skipped moves on with the clocks, unless that would take it out of its day.
  const staysInDay = Math.floor((byOldClocks + after) / DAY_MS) === Math.floor(clock / DAY_MS);
  return [staysInDay ? byOldClocks : byNewClocks];
}

function fieldsOf(hour: number) {
  const date = new Date(hour);
  return [
    ['year', date.getUTCFullYear()],
    ['month', date.getUTCMonth() + 1],
    ['dayOfMonth', date.getUTCDate()],
    ['hour', date.getUTCHours()],
  ] as const;
}

function firesIn(calendar: Calendar & Partial<DatedCalendar>, hour: number): boolean {
  const onWeekday = calendar.dayOfWeek.includes(new Date(hour).getUTCDay());
  return onWeekday && fieldsOf(hour).every(([field, value]) => calendar[field]?.includes(value) ?? true);
}

/** Cuts one hour out of a calendar. What is left is the other years, that year's other months, and so on down. */
function without(calendar: DatedCalendar, hour: number): DatedCalendar[] {
  if (!firesIn(calendar, hour)) return [calendar];
  const pieces: DatedCalendar[] = [];
  let rest = calendar;
  for (const [field, value] of fieldsOf(hour)) {
    const others = rest[field].filter((each) => each !== value);
    if (others.length > 0) pieces.push({ ...rest, [field]: others });
    rest = { ...rest, [field]: [value] };
  }
  return pieces;
}
