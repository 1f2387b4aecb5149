import { isMap, type Value } from '../protocol/value.ts';

/** The longest result, which is about 5,000 tokens. */
export const MAX_RESULT_LENGTH = 20_000;
/** Nothing is cut below these sizes, so that an id and a record's own fields always come through. */
const MIN_TEXT_LENGTH = 200;
const MIN_KEYS = 20;

/** The value, with its long texts, lists and maps cut until it fits an agent's context. Each cut says what it left out. */
export function abridge(value: Value): Value {
  let shown = value;
  for (let room = MAX_RESULT_LENGTH; JSON.stringify(shown).length > MAX_RESULT_LENGTH; room = Math.floor(room * 0.7)) {
    if (room === 0) return cutText(JSON.stringify(shown), MAX_RESULT_LENGTH / 2);
    shown = cut(value, room);
  }
  return shown;
}

function cut(value: Value, room: number): Value {
  if (typeof value === 'string') return cutText(value, Math.max(room, MIN_TEXT_LENGTH));
  if (Array.isArray(value)) {
    const kept = value.slice(0, room).map((item) => cut(item, room));
    return value.length > room ? [...kept, leftOut(value.length - room, 'items')] : kept;
  }
  if (!isMap(value)) return value;
  const entries = Object.entries(value);
  const kept = entries.slice(0, Math.max(room, MIN_KEYS)).map(([key, item]) => [key, cut(item, room)]);
  const rest = entries.length - kept.length;
  return Object.fromEntries(rest > 0 ? [...kept, ['…', leftOut(rest, 'keys')]] : kept);
}

function cutText(text: string, max: number): string {
  if (text.length <= max) return text;
  const kept = text.slice(0, max).replace(/[\ud800-\udbff]$/, '');
  return kept + leftOut(text.length - kept.length, 'characters');
}

const leftOut = (count: number, what: string) => `[${count} more ${what} left out]`;
