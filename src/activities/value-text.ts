import { z } from 'zod';
import type { Value } from '../protocol/value.ts';

/** Input arrives as JSON, so any value that is present will do. */
export const valueSchema = z.custom<Value>((value) => value !== undefined);

/** Text stays as it is; anything else becomes JSON. */
export const asText = (value: Value) => (typeof value === 'string' ? value : JSON.stringify(value));

export function jsonOrNull(text: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Cuts between words: secrets are masked later, and half of one would no longer be recognised. */
export function headOf(text: string, length: number): string {
  if (text.length <= length) return text;
  const words = text.slice(0, length + 1).split(/(?<=[\s",])/);
  return `${words.slice(0, -1).join('')}…`;
}

/** Like `headOf`, from the other end. */
export function tailOf(text: string, length: number): string {
  return text.length <= length ? text : `…${text.slice(-length).replace(/^[^\s",]*/, '')}`;
}
