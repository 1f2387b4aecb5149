import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Mask } from '../project/folder/mask.ts';
import { parseExactly } from '../protocol/exact-json.ts';
import { isMap, type Value } from '../protocol/value.ts';

/** Input arrives as JSON, so any value that is present will do. */
export const valueSchema = z.custom<Value>((value) => value !== undefined);

/** Text stays as it is; anything else becomes JSON. */
export const asText = (value: Value) => (typeof value === 'string' ? value : JSON.stringify(value));

export function jsonOrNull(text: string): Value {
  // Most text is no JSON, and a failed parse is slow.
  if (!/^\s*([[{"\d-]|true|false|null)/.test(text)) return null;
  try {
    return parseExactly(text.trim());
  } catch {
    return null;
  }
}

/** The start of a text. It is masked before the cut, as half of a secret would no longer be recognised. */
export function headOf(text: string, length: number, mask: Mask): string {
  const masked = mask(text);
  return masked.length <= length ? masked : `${masked.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Like `headOf`, from the other end. */
export function tailOf(text: string, length: number, mask: Mask): string {
  const masked = mask(text);
  return masked.length <= length ? masked : `…${masked.slice(-length).replace(/^[\udc00-\udfff]/, '')}`;
}

/** A short hash of a value, in which the order of a map's keys does not count. */
export function fingerprint(value: Value, length: number): string {
  const sorted = (_: string, part: Value) =>
    isMap(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  return createHash('sha256').update(JSON.stringify(value, sorted)).digest('base64url').slice(0, length);
}
