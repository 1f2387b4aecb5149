const LIMIT = /hit your limit|out of extra usage/i;
const RESETS = /resets\s+(?:at\s+)?(\d{1,2})(?::(\d\d))?\s*([ap])m\s*\(([^)]+)\)/i;
const MINUTE_MS = 60_000;
const DAY_MINUTES = 24 * 60;

export const isUsageLimit = (message: string) => LIMIT.test(message);

/** The next moment that a message such as "resets 3pm (America/Chicago)" names; null if it names no time. */
export function resetTime(message: string, now: number): string | null {
  const [, hour, minute = '0', half, timeZone] = RESETS.exec(message) ?? [];
  const clock = timeZone && clockIn(timeZone);
  if (!clock) return null;
  const wanted = ((Number(hour) % 12) + (half?.toLowerCase() === 'p' ? 12 : 0)) * 60 + Number(minute);
  // Minute by minute, as the clocks may change on the way.
  const start = Math.floor(now / MINUTE_MS) + 1;
  for (let at = start; at < start + 2 * DAY_MINUTES; at++) {
    const [hours = 0, minutes = 0] = clock
      .format(at * MINUTE_MS)
      .split(':')
      .map(Number);
    if (hours * 60 + minutes === wanted) return new Date(at * MINUTE_MS).toISOString();
  }
  return null;
}

function clockIn(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat('en-GB', { timeZone, hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
  } catch {
    return undefined;
  }
}
