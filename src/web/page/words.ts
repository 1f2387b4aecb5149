import type { Usage } from '../../protocol/usage.ts';

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
] as const;

export function span(ms: number): string {
  const unit = UNITS.find(([, size]) => ms >= size * 2);
  if (unit) return `${Math.floor(ms / unit[1])} ${unit[0]}`;
  return ms < 1000 ? `${Math.max(0, Math.round(ms))} ms` : `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
}

export function relativeTime(time: string, now: number): string {
  const ms = Date.parse(time) - now;
  const unit = UNITS.find(([, size]) => Math.abs(ms) >= size);
  if (!unit) return ms > 5000 ? 'in a moment' : 'just now';
  const amount = `${Math.round(Math.abs(ms) / unit[1])} ${unit[0]}`;
  return ms > 0 ? `in ${amount}` : `${amount} ago`;
}

const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const dateAndTime = (time: string) => DATE_AND_TIME.format(Date.parse(time) || 0);

/** A run gives its times in UTC, for a machine to read. */
export const withLocalTime = (text: string) => text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, dateAndTime);

export const count = (number: number, noun: string) =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

export function cost({ usd, inputTokens, outputTokens }: Usage): string {
  const tokens = count(inputTokens + outputTokens, 'token');
  return usd === null ? `${tokens}, price unknown` : `$${usd.toFixed(usd < 1 ? 4 : 2)}, ${tokens}`;
}

export const timeOfDay = (time: string) => new Date(time).toTimeString().slice(0, 8);
