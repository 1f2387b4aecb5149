const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|([+-]\d\d):?(\d\d)?)?)?$/i;
/** As in HTTP headers, mail and feeds, which bend RFC 2822 in many ways. Without a zone it could be any time. */
const WORDED =
  /^(?:\p{L}+\.?,? ?)?(\d\d?)[ -]([a-z]{3,9})\.?[ -](\d{4}|\d\d),? (\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?([a-z+-][\w:+-]*)(?: \(.*\))?$/iu;
const OFFSET = /^(?:GMT|UTC?)?([+-])(\d\d?):?(\d\d)?$/;

export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);

/** Hours ahead of UTC. A name with several meanings, such as IST, is left out, unless RFC 2822 fixes it. */
// biome-ignore format: One line for each part of the world.
const ZONES: Record<string, number> = {
  Z: 0, UT: 0, UTC: 0, GMT: 0,
  WET: 0, WEST: 1, BST: 1, CET: 1, CEST: 2, MEZ: 1, MESZ: 2, EET: 2, EEST: 3, MSK: 3, SAST: 2,
  EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7, AKST: -9, AKDT: -8, HST: -10,
  HKT: 8, SGT: 8, JST: 9, KST: 9,
  AWST: 8, ACST: 9.5, ACDT: 10.5, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13,
};

/** Milliseconds since 1970, or NaN. Without a zone, the time is in UTC. */
export function parseIsoTime(text: string): number {
  const [, day, time = '00:00', hours = '+00', minutes = '00'] = ISO.exec(text) ?? [];
  // Date.parse would roll 30 February over into March.
  const exists = day && new Date(day).getUTCDate() === Number(day.slice(8));
  return exists ? Date.parse(`${day}T${time}${hours}:${minutes}`) : Number.NaN;
}

/** Like `parseIsoTime`, and also for the dates of feeds. */
export function parseTime(written: string): number {
  const text = written.trim().replace(/\s+/g, ' ');
  const [, day, name = '', year = '', hour = '', rest, zone = ''] = WORDED.exec(text) ?? [];
  if (!day) return parseIsoTime(text.replace(/ (UTC|GMT)$/, 'Z'));
  const month = MONTHS.findIndex((full) => full.toLowerCase().startsWith(name.toLowerCase())) + 1;
  const century = year.length === 4 ? '' : Number(year) < 50 ? '20' : '19';
  const [MM, DD, HH] = [month, day, hour].map((part) => String(part).padStart(2, '0'));
  return parseIsoTime(`${century}${year}-${MM}-${DD}T${HH}${rest}`) - minutesAhead(zone.toUpperCase()) * 60_000;
}

function minutesAhead(zone: string): number {
  const [, sign, hours, minutes = 0] = OFFSET.exec(zone) ?? [];
  return sign ? Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) : (ZONES[zone] ?? Number.NaN) * 60;
}
