import { canonicalZone } from '../../../formats/schedule/time-zones.ts';
import { timetableOf } from '../../../formats/schedule/timetable.ts';
import { parseDuration } from '../../../plan/duration.ts';
import type { CatalogEntry } from '../../../project/catalog/catalog.ts';
import type { Timing } from './types.ts';

/** A key of the schedule's memo: how many slots the workflow had refused before this schedule was created. */
export const REFUSED_MEMO_KEY = 'pawl:refused-before';

/** Temporal's shortest window is 10 s, and a busy server may be that late without having missed anything. */
const CATCH_UP_MS = { least: 10_000, off: 60_000 };

/** Undefined if the definition asks for no schedule. */
export function timingOf(entry: CatalogEntry | undefined): Timing | undefined {
  const timetable = timetableOf(entry?.schedule);
  if (!timetable) return undefined;
  const { cron, every, timezone, jitter, catchUp = true } = timetable;
  const zone = () => canonicalZone(timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone) ?? 'UTC';
  const window = typeof catchUp === 'boolean' ? CATCH_UP_MS.off : parseDuration(catchUp);
  return {
    ...(cron === undefined ? { everyMs: parseDuration(every ?? 0) } : { cron, timezone: zone() }),
    ...(jitter !== undefined && { jitterMs: parseDuration(jitter) }),
    ...(catchUp !== true && { catchUpMs: Math.max(window ?? 0, CATCH_UP_MS.least) }),
  };
}

export function inWords({ cron, timezone, everyMs = 0, jitterMs, catchUpMs }: Timing): string {
  return [
    cron === undefined ? `every ${exactly(everyMs)}` : `${cron} in ${timezone}`,
    jitterMs && `jitter ${exactly(jitterMs)}`,
    catchUpMs && `at most ${exactly(catchUpMs)} late`,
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
