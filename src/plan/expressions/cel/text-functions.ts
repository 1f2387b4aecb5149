import { grouped, LIMITS } from '../../../protocol/limits.ts';
import { htmlEscape, htmlText } from '../../html.ts';
import { findWords, soughtIn, wordsOf } from '../../words.ts';
import { builtin } from './builtin.ts';
import { sliceText, truncate } from './characters.ts';
import { ExpressionError } from './expression-error.ts';
import { findLinks } from './find-links.ts';
import { expectText, spend, spendOnPass } from './operations.ts';
import { compileRegex } from './regex.ts';
import { truncateWeighted, weightedLength } from './weighted-length.ts';

const LONE_SURROGATE = /\p{Surrogate}/gu;

function split(text: string, separator: string): string[] {
  const parts = separator === '' ? [...text.slice(0, 2 * LIMITS.parts + 2)] : text.split(separator, LIMITS.parts + 1);
  spendOnPass(parts);
  if (parts.length <= LIMITS.parts) return parts;
  throw new ExpressionError(`The text has more than ${grouped(LIMITS.parts)} parts. Do work of this size in a script.`);
}

function replace(text: string, old: string, replacement: string): string {
  const parts = split(text, old);
  expectText((parts.length - 1) * replacement.length);
  return parts.join(replacement);
}

const SLOW_CHARACTERS_AN_OPERATION = 4;
const USUAL_REGEX_SIZE = 50;

/** For a function that reads text far more slowly than the engine's own do. */
function slow<Rest extends unknown[], Result>(read: (text: string, ...rest: Rest) => Result) {
  return (text: string, ...rest: Rest) => {
    spend(text.length / SLOW_CHARACTERS_AN_OPERATION);
    return read(text, ...rest);
  };
}

/** A match may follow every instruction of the regex at each character. */
function regexFor(text: string, pattern: string) {
  const regex = compileRegex(pattern);
  spend((text.length / SLOW_CHARACTERS_AN_OPERATION) * Math.max(1, regex.programSize() / USUAL_REGEX_SIZE));
  return regex;
}

const matches = (text: string, pattern: string) => regexFor(text, pattern).test(text);
const links = (text: string) => findLinks(text).map((span) => text.slice(...span));

function capture(text: string, pattern: string): string | null {
  const matcher = regexFor(text, pattern).matcher(text);
  return matcher.find() ? matcher.group(Math.min(1, matcher.groupCount())) : null;
}

const WORDS_AN_OPERATION = 100;

function matchesText(text: string, part: string): boolean {
  const [shown, sought] = [slow(wordsOf)(text), slow(soughtIn)(part)];
  if (sought.length === 0) return part.trim() !== '' && text.includes(part.trim());
  spend((shown.filter((word) => word.text === sought[0]).length * sought.length) / WORDS_AN_OPERATION);
  return findWords(shown, sought).length > 0;
}

function urlEncode(text: string): string {
  const percent = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text.replace(LONE_SURROGATE, '\ufffd')).replace(/[!'()*]/g, percent);
}

export const TEXT_FUNCTIONS = {
  trim: builtin('text.trim()', ['text'], (text) => text.trim()),
  lowerAscii: builtin('text.lowerAscii()', ['text'], (text) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase())),
  upperAscii: builtin('text.upperAscii()', ['text'], (text) => text.replace(/[a-z]+/g, (run) => run.toUpperCase())),
  lower: builtin('text.lower()', ['text'], (text) => text.toLowerCase()),
  upper: builtin('text.upper()', ['text'], (text) => text.toUpperCase()),
  startsWith: builtin('text.startsWith(part)', ['text', 'text'], (text, part) => text.startsWith(part)),
  endsWith: builtin('text.endsWith(part)', ['text', 'text'], (text, part) => text.endsWith(part)),
  substring: builtin('text.substring(start, end?)', ['text', 'count', 'count'], sliceText),
  charAt: builtin('text.charAt(index)', ['text', 'count'], (text, index) => sliceText(text, index, index + 1)),
  split: builtin('text.split(separator, limit?)', ['text', 'text', 'integer'], (text, separator, limit = -1) => {
    const parts = split(text, separator);
    if (limit < 0 || parts.length <= limit) return parts;
    return limit === 0 ? [] : [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(separator)];
  }),
  replace: builtin('text.replace(old, new)', ['text', 'text', 'opaque'], replace),
  matches: builtin('text.matches(regex)', ['text', 'regex'], matches),
  matchesText: builtin('text.matchesText(part)', ['text', 'text'], matchesText),
  capture: builtin('text.capture(regex)', ['text', 'regex'], capture),
  truncate: builtin('text.truncate(n, suffix?)', ['text', 'count', 'text'], (text, max, suffix = '') =>
    truncate(text, max, suffix),
  ),
  htmlEscape: builtin('htmlEscape(text)', ['scalar'], (text) => htmlEscape(String(text))),
  htmlText: builtin('htmlText(html)', ['text'], slow(htmlText)),
  links: builtin('text.links()', ['text'], slow(links)),
  weightedLength: builtin('text.weightedLength()', ['text'], slow(weightedLength)),
  truncateWeighted: builtin('text.truncateWeighted(n, suffix?)', ['text', 'count', 'text'], (text, max, suffix = '') =>
    slow(truncateWeighted)(text, max, suffix),
  ),
  urlEncode: builtin('urlEncode(text)', ['scalar'], (text) => urlEncode(String(text))),
};
