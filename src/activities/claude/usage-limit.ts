const LIMIT =
  /(hit|reached) your [\w .'-]{0,30}limit|(usage|session|weekly|-hour) limit reached|out of (extra usage|usage credits)|org is out of usage/i;
const DAY =
  /(?:(?<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?(?:(?<month>[a-z]{3})[a-z]*\s+(?<day>\d{1,2}),?\s+(?:\d{4},?\s+)?)?/;
const TIME = /(?:at\s+)?(?<hour>\d{1,2})(?::(?<minute>\d\d))?\s*(?<dayPeriod>[ap]m)(?:\s*\((?<zone>[^)]+)\))?/;
const RESETS = new RegExp(`resets?\\s+(?:on\\s+)?${DAY.source}${TIME.source}`, 'i');
const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
/** Every zone is a whole number of these from UTC. */
const STEP_MS = 15 * MINUTE_MS;
const FURTHEST_MS = 32 * DAY_MS;

export const isUsageLimit = (message: string) => LIMIT.test(message);

/**
 * The next moment that a message such as "resets Oct 28, 2am (America/Denver)" names; null if it names no time.
 * @param localZone claude's own, for a message that names none. Default: this process's.
 */
export function resetTime(message: string, now: number, localZone?: string): string | null {
  const { zone = localZone, minute = '00', ...named } = RESETS.exec(message)?.groups ?? {};
  const clock = named.hour && clockIn(zone);
  if (!clock) return null;
  const wanted: Record<string, string | undefined> = { ...named, minute };
  const fits = ({ type, value }: Intl.DateTimeFormatPart) => plain(wanted[type] ?? value) === plain(value);
  // A date that has just passed is no date of next year.
  const from = named.day ? now - DAY_MS : now;
  const first = Math.floor(from / STEP_MS) * STEP_MS + ((Number(minute) * MINUTE_MS) % STEP_MS);
  // Step by step, as the clocks may change on the way.
  for (let at = first; at < now + FURTHEST_MS; at += STEP_MS) {
    if (at > from && clock.formatToParts(at).every(fits)) return new Date(at).toISOString();
  }
  return null;
}

const plain = (part: string) => part.toLowerCase().replace(/^0/, '');

function clockIn(timeZone: string | undefined): Intl.DateTimeFormat | undefined {
  const day = { weekday: 'short', month: 'short', day: 'numeric' } as const;
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, ...day, hour: 'numeric', minute: '2-digit' });
  } catch {
    return undefined;
  }
}
