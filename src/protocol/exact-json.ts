import type { Value } from './value.ts';

/** A whole number with more digits than a double holds. Rounded, such an id would name another post or person. */
export const isLongId = (written: string) =>
  /^[+-]?\d+$|^0x[\da-f]+$/i.test(written) && !Number.isSafeInteger(Number(written));

/** As `JSON.parse`, but such a number becomes text. */
export function parseExactly(json: string, reviver?: (key: string, value: Value) => Value): Value {
  const parsed: Value = JSON.parse(json, reviver);
  if (!/\d{16}/.test(json)) return parsed;
  let inText = false;
  const quoted = json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inText = !inText;
    return !inText && isLongId(token) ? `"${token}"` : token;
  });
  return quoted.length === json.length ? parsed : JSON.parse(quoted, reviver);
}
