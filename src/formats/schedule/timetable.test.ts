import { expect, test } from 'vitest';
import { parseSource } from '../source/parse-source.ts';
import { Place } from '../source/place.ts';
import { parseCron } from './parse-cron.ts';
import { canonicalZone } from './time-zones.ts';
import { checkSchedule, timetableOf } from './timetable.ts';

function problemsOf(schedule: any): string[] {
  const found: string[] = [];
  const place = new Place(parseSource('a.json', '{}'), ({ severity, message, hint }) => {
    found.push(`${severity}: ${message} ${hint}`);
  });
  checkSchedule(schedule, place);
  return found;
}

test('a cron string has lists, ranges, steps and names', () => {
  expect(parseCron(' */20  9-17/4,23 * JAN,jul-Aug sat-sun')).toMatchObject([
    { minute: [0, 20, 40], hour: [9, 13, 17, 23], month: [1, 7, 8], dayOfWeek: [0, 6] },
  ]);
  expect(parseCron('0 0 * * 7')).toEqual(parseCron('@weekly'));
});

test('with both kinds of day, either one fires it', () => {
  const days = parseCron('0 9 13 * fri').map(({ dayOfMonth, dayOfWeek }) => [dayOfMonth.length, dayOfWeek.length]);
  expect(days).toEqual([
    [1, 7],
    [31, 1],
  ]);
});

test.each(['manual', 'on demand', '2 times a day', 'every 30 minutes'])('"%s" is a label', (label) => {
  expect([timetableOf(label), problemsOf(label)]).toEqual([undefined, []]);
});

test.each([
  ['61 * * * *', 'The minute must be from 0 to 59, not "61"'],
  ['0 9 * *', 'It needs 5 fields, but has 4'],
  ['0 0 9 * * *', 'It needs 5 fields, but has 6'],
  ['x 9 * * *', 'The minute must be'],
  ['0 9 * * funday', 'The day of the week must be'],
  ['*/0 * * * *', 'is not a value, a range or a step'],
  ['*/90 * * * *', 'is beyond the last minute'],
  ['0 22-2 * * *', 'runs backwards'],
  ['0 0 30 2 *', 'would never fire'],
  ['@reboot', 'The shorthands are'],
  ['CRON_TZ=UTC 0 9 * * *', 'goes in "timezone"'],
  [{ cron: 'daily' }, 'It needs 5 fields'],
  [{ cron: '0 9 * * *', timezone: 'Europe/Pariss' }, 'Did you mean "Europe/Paris"?'],
  [{ cron: '0 9 * * *', timezone: 'PST' }, 'There is no time zone "PST"'],
  [{ every: '500ms' }, 'whole number of seconds'],
])('%j is refused', (schedule, reason) => {
  expect(problemsOf(schedule)).toEqual([expect.stringMatching(/^error: /)]);
  expect(problemsOf(schedule)[0]).toContain(reason);
});

test.each(['30 1 * * *', '30 2 * * *'])('"%s" is fine where the clocks change', (cron) => {
  expect(problemsOf({ cron, timezone: 'America/New_York' })).toEqual([]);
});

test('a misspelt word is warned of, and a zone is spelt as Temporal needs it', () => {
  expect(problemsOf('dialy')).toEqual([expect.stringMatching(/^warning: .*Did you mean "daily"/)]);
  expect(['europe/paris', 'Asia/Kolkata', 'utc'].map(canonicalZone)).toEqual(['Europe/Paris', 'Asia/Kolkata', 'UTC']);
});
