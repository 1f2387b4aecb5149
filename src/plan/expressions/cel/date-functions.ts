import { MONTHS, parseIsoTime, parseTime } from '../../parse-time.ts';
import { builtin } from './builtin.ts';
import { describe, ExpressionError, quote } from './expression-error.ts';
import { isVersion1 } from './plan-version.ts';

/** The only worded dates that a plan of version 1 reads. */
const RFC_2822 = /^(\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d(:\d\d)? (GMT|UTC?|[ECMP][SD]T|[+-]\d{4})$/;

const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const UNIT_MS = new Map(Object.entries({ second: 1e3, minute: 6e4, hour: 36e5, day: 864e5, week: 6048e5 }));
const UNIT_MONTHS = new Map(Object.entries({ month: 1, year: 12 }));
const SHORT_UNITS = new Map(Object.entries({ s: 'second', m: 'minute', h: 'hour', d: 'day', w: 'week' }));

const TOKEN = /\[([^[\]]*)\]|'([^']*)'|YYYY|yyyy|YY|yy|M{1,4}|dddd|ddd|dd|DD?|HH?|mm|ss|SSS|\b[Xx]\b/g;

function timeOf(text: string): number {
  if (!isVersion1()) return parseTime(text);
  return RFC_2822.test(text) ? Date.parse(text) : parseIsoTime(text);
}

function toDate(time: string | number): Date {
  const date = new Date(typeof time === 'number' ? time : timeOf(time.trim()));
  if (date.getUTCFullYear() >= 0 && date.getUTCFullYear() <= 9999) return date;
  throw new ExpressionError(
    `Cannot read ${describe(time)} as a date. Give text such as "2025-01-31T09:00:00Z", or milliseconds since 1970.`,
  );
}

function formatDate(time: string | number, pattern: string): string {
  if (/%[A-Za-z]/.test(pattern)) throw new ExpressionError('Write a date pattern such as "YYYY-MM-DD HH:mm:ss".');
  const date = toDate(time);
  const [YYYY = '', MM, DD, HH, mm, ss, SSS] = date.toISOString().split(/\D/);
  const [MMMM = '', dddd = ''] = [MONTHS[date.getUTCMonth()], WEEKDAYS[date.getUTCDay()]];
  const fields: Record<string, string | number | undefined> = {
    ...{ YYYY, yyyy: YYYY, YY: YYYY.slice(2), yy: YYYY.slice(2) },
    ...{ MMMM, MMM: MMMM.slice(0, 3), MM, M: Number(MM) },
    ...{ dddd, ddd: dddd.slice(0, 3), DD, dd: DD, D: Number(DD) },
    ...{ HH, H: Number(HH), mm, ss, SSS, x: date.getTime(), X: Math.floor(date.getTime() / 1000) },
  };
  return pattern.replace(TOKEN, (token, bracketed, quoted) => bracketed ?? quoted ?? String(fields[token]));
}

/** A day that the new month lacks becomes its last. */
function addMonths(date: Date, months: number): number {
  if (!Number.isInteger(months)) throw new ExpressionError('Only whole months can be added to a date.');
  const moved = new Date(date);
  moved.setUTCMonth(date.getUTCMonth() + months + 1, 0);
  return moved.setUTCDate(Math.min(date.getUTCDate(), moved.getUTCDate()));
}

function addDate(time: string | number, amount: number, unit: string): string {
  const date = toDate(time);
  const name = SHORT_UNITS.get(unit) ?? unit.replace(/s$/, '');
  const [ms, months] = [UNIT_MS.get(name), UNIT_MONTHS.get(name)];
  if (ms) return toDate(date.getTime() + amount * ms).toISOString();
  if (months) return toDate(addMonths(date, amount * months)).toISOString();
  throw new ExpressionError(`Unknown unit ${quote(unit)}. Use seconds, minutes, hours, days, weeks, months or years.`);
}

export const DATE_FUNCTIONS = {
  formatDate: builtin('formatDate(time, pattern)', ['scalar', 'text'], formatDate),
  addDate: builtin('addDate(time, n, unit)', ['scalar', 'number', 'text'], addDate),
};
