import { orUndefined } from '../../protocol/errors.ts';

/** The zone's name as Temporal spells it; undefined if there is no such zone. */
export function canonicalZone(zone: string): string | undefined {
  // Intl also takes offsets, and abbreviations such as "PST", which Temporal refuses.
  if (!/^(utc|gmt|[a-z]+\/.+)$/i.test(zone)) return undefined;
  const known = orUndefined(() => new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions().timeZone);
  // Intl answers "Asia/Calcutta" for "Asia/Kolkata", so a name that is well spelt stays.
  return known && known.toLowerCase() !== zone.toLowerCase() && /^[A-Z][a-z]+\/[A-Z][a-z]/.test(zone) ? zone : known;
}

const MINUTE_MS = 60_000;
const WEEK_MS = 7 * 24 * 60 * MINUTE_MS;

/** The moment at which a zone's clocks are set, and how many milliseconds they are ahead of UTC on either side. */
export interface ClockChange {
  at: number;
  before: number;
  after: number;
}

/** The changes of a zone's clocks between `from` and `to`, which are whole minutes, in order. */
export function clockChanges(timeZone: string, from: number, to: number): ClockChange[] {
  const offsetAt = offsetsIn(timeZone);
  const changes: ClockChange[] = [];
  for (let start = from; start < to; start += WEEK_MS) {
    const [before, after] = [offsetAt(start), offsetAt(start + WEEK_MS)];
    if (before === after) continue;
    changes.push({ at: firstMinute(start, start + WEEK_MS, (time) => offsetAt(time) !== before), before, after });
  }
  return changes;
}

function offsetsIn(timeZone: string): (time: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(time)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  };
}

function firstMinute(after: number, by: number, holds: (time: number) => boolean): number {
  if (by - after <= MINUTE_MS) return by;
  const middle = after + Math.floor((by - after) / MINUTE_MS / 2) * MINUTE_MS;
  return holds(middle) ? firstMinute(after, middle, holds) : firstMinute(middle, by, holds);
}
