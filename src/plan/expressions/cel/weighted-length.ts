// The rules are twitter-text's, and the tests compare the two. The package itself cannot run in a workflow: it needs
// Node's punycode module, and its polyfills would be set up again for every run.
import { parse as findEmoji } from 'twemoji-parser';
import { grouped, LIMITS } from '../../../protocol/limits.ts';
import { graphemes } from './characters.ts';
import { ExpressionError } from './expression-error.ts';
import { findLinks } from './find-links.ts';

const LINK_WEIGHT = 23;
/** More than a link can lose in weight once its whole host is in view. */
const LOOKAHEAD = 2200;

/** Most alphabets and common punctuation weigh 1; CJK and the rest weigh 2. */
const isLight = (code: number) =>
  code <= 0x10ff ||
  (code >= 0x2000 && code <= 0x200d) ||
  (code >= 0x2010 && code <= 0x201f) ||
  (code >= 0x2032 && code <= 0x2037);

/** A text's length as X counts it against the limit of a post. */
export function weightedLength(raw: string): number {
  if (raw.length > LIMITS.weighedChars) {
    const limit = grouped(LIMITS.weighedChars);
    throw new ExpressionError(
      `Text of more than ${limit} characters is too long to weigh. Shorten it with truncate(n).`,
    );
  }
  const text = raw.normalize();
  const units = new Map<number, { end: number; weight: number }>();
  for (const { indices } of findEmoji(text)) units.set(indices[0], { end: indices[1], weight: 2 });
  for (const [start, end] of findLinks(text)) units.set(start, { end, weight: LINK_WEIGHT });

  let total = 0;
  for (let position = 0; position < text.length; ) {
    const unit = units.get(position);
    const code = text.codePointAt(position) ?? 0;
    total += unit?.weight ?? (isLight(code) ? 1 : 2);
    position = unit?.end ?? position + (code > 0xffff ? 2 : 1);
  }
  return total;
}

/** At most `max` by X's count, the suffix included. It cuts neither a grapheme nor a link in two. */
export function truncateWeighted(text: string, max: number, suffix: string): string {
  const head = headOf(text, max + LOOKAHEAD);
  if (weightedLength(head) <= max) return text;
  const ending = weightedLength(suffix) <= max ? suffix : '';
  const links = findLinks(head);
  const characters = graphemes(head);
  const cutAt = (position: number) => {
    const link = links.find(([start, end]) => position > start && position < end);
    return head.slice(0, characters.containing(link?.[0] ?? position)?.index) + ending;
  };

  let [fits, tooLong] = [0, head.length];
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >> 1;
    if (weightedLength(cutAt(middle)) <= max) fits = middle;
    else tooLong = middle;
  }
  return cutAt(fits);
}

/** A start of the text that weighs more than `weight`, or else all of it. */
function headOf(text: string, weight: number): string {
  let length = 2 * weight;
  while (length < text.length && weightedLength(text.slice(0, length)) <= weight) length *= 2;
  return text.slice(0, length);
}
