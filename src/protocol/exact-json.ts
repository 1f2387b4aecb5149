import { visit } from 'jsonc-parser';
import type { Value } from './value.ts';

/** A whole number with more digits than a double holds. Rounded, such an id would name another post or person. */
export const isLongId = (written: string) =>
  /^[+-]?\d+$|^0x[\da-f]+$/i.test(written) && !Number.isSafeInteger(Number(written));

const MAY_HOLD_LONG_NUMBER = /(^|[:,[])\s*-?(\d{16}|[\d.]+e\+?\d{3})/i;

/**
 * As `JSON.parse`, but such a number becomes text, and so does one that would be infinite. The parsers that do this by
 * themselves build each string letter by letter, which takes a gigabyte for a reply of 30 MB.
 */
export function parseExactly(json: string): Value {
  const parsed: Value = JSON.parse(json);
  if (!MAY_HOLD_LONG_NUMBER.test(json)) return parsed;
  let [quoted, end] = ['', 0];
  visit(json, {
    onLiteralValue(value, offset, length) {
      const digits = typeof value === 'number' && json.slice(offset, offset + length).replace(/\.0+$/, '');
      if (!digits || (!isLongId(digits) && Number.isFinite(value))) return;
      quoted += `${json.slice(end, offset)}"${digits}"`;
      end = offset + length;
    },
  });
  return end === 0 ? parsed : JSON.parse(quoted + json.slice(end));
}
