import type { Value } from '../../../protocol/value.ts';
import { nearest } from '../../nearest.ts';

/** An expression cannot be parsed or evaluated. The message is for the definition's author. */
export class ExpressionError extends Error {
  override readonly name = 'ExpressionError';
}

const LISTED_KEYS = 12;

export function shorten(text: string, length = 60): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

export const quote = (text: string) => JSON.stringify(shorten(text));

export function describe(value: Value): string {
  if (typeof value === 'string') return `the text ${quote(value)}`;
  if (typeof value === 'number') return `the number ${value}`;
  if (value === null || typeof value === 'boolean') return String(value);
  return Array.isArray(value) ? 'a list' : 'a map';
}

function suggest(word: string, candidates: string[], lead: string): string {
  const guess = nearest(word, candidates);
  if (guess !== undefined) return `Did you mean ${quote(guess)}?`;
  const listed = candidates.slice(0, LISTED_KEYS).map((candidate) => shorten(candidate));
  return `${lead} ${listed.join(', ') || 'nothing'}${candidates.length > LISTED_KEYS ? ', …' : '.'}`;
}

export function missingKey(path: string, key: string, keys: string[]): string {
  return `${path} has no ${quote(key)}. ${suggest(key, keys, 'It has')}`;
}

export function unknownName(name: string, names: string[]): string {
  return `Unknown name ${quote(name)}. ${suggest(name, names, 'In scope:')}`;
}
