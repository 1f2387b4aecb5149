import { aroundEnvMarks, withoutEnvMarks } from '../env-refs.ts';
import { ExpressionError } from './cel/expression-error.ts';

type Expression = { expr: string };

const DOT_SEGMENT = /(^|[/\\])(\.|%2e){1,2}([/\\]|$)/i;
/** What is percent-encoded already stays, so that `urlEncode()` does no harm. */
const ENDS_QUERY_VALUE = /[&#+]|%(?![\da-f]{2})/gi;

/**
 * Joins the parts of a URL. The written text decides where a value stands, and the value cannot end that place: an `&`
 * would cut a text short, and a `#`, a `?` or a `..` would name another address.
 */
export function joinUrl(parts: (string | Expression)[], textOf: (part: Expression) => string): string {
  const outline = parts.map((part) => (typeof part === 'string' ? withoutEnvMarks(part) : '*'));
  const filled = parts.map((part, at) => {
    if (typeof part === 'string') return part;
    const [before, after] = [outline.slice(0, at).join(''), outline.slice(at + 1).join('')];
    const text = textOf(part);
    if (before.includes('#')) return text;
    if (before.includes('?')) return inQuery(text, before);
    if (!before.replace('://', '').includes('/')) return text;
    const placed = inPath(text, after);
    const [segments = ''] = `${before.slice(before.lastIndexOf('/'))}${placed}${after.split('/')[0]}`.split(/[?#]/);
    if (DOT_SEGMENT.test(segments)) throw climbs(part);
    return placed;
  });
  return filled.join('');
}

function inQuery(text: string, before: string): string {
  // As in `?{{ query }}` and `?a=1{{ more ? '&b=2' : '' }}`.
  const bringsNames = !/=[^&]*$/.test(before) || (text.startsWith('&') && !before.endsWith('='));
  return bringsNames ? text : encode(text, ENDS_QUERY_VALUE);
}

/** A value at the path's end may bring a query, and one that is a path of its own a fragment too. */
function inPath(text: string, after: string): string {
  if (/^[^&#]*[/?]/.test(after)) return encode(text, /[?#]/g);
  return text.includes('/') ? text : encode(text, /#/g);
}

const encode = (text: string, characters: RegExp) =>
  aroundEnvMarks(text, (plain) => plain.replace(characters, (character) => encodeURIComponent(character)));

const climbs = ({ expr }: Expression) =>
  new ExpressionError(
    `{{ ${expr.trim()} }} would put a ".." or a "." into the URL's path, which leads to another address. ` +
      'If that is meant, write the whole URL as one expression.',
  );
