import { findWords, runFrom, type Span, soughtIn } from '../../plan/words.ts';
import type { Sighting, Sought } from '../../protocol/proof.ts';
import { fingerprint } from '../value-text.ts';
import type { ShownWord } from './shown-words.ts';

/* What a proof notes of its page ahead of the effect, and whether the page has since gained that very effect. */

/** Of a long text only this many words are looked for, since a site may render or leave out the rest. */
const SOUGHT_WORDS = 40;
/** If the page shows this many of a text's first words already, the text may be an edit that adds to that page. */
const KNOWN_START = 5;
const MOST_TEXTS = 6;
const MOST_SPOTS = 50;
const SENT_CHARS = 4000;

export interface Texts {
  own: string[];
  fixed: string[];
}

export function noteSighting(shown: ShownWord[], { own, fixed }: Texts): Pick<Sighting, 'sends' | 'sought'> {
  const texts = [...new Set([...own, ...fixed])]
    .map((text) => ({ text, words: soughtIn(text) }))
    .filter(({ words }) => words.length > 0)
    .sort((a, b) => b.words.join(' ').length - a.words.join(' ').length)
    .slice(0, MOST_TEXTS);
  const sought = texts.flatMap(({ text, words }, rank) =>
    partsToSeek(shown, text, words).flatMap((part): Sought[] => {
      const spans = findWords(shown, part);
      // A status or a category is on every post, so anybody's next post would pass for this one.
      const isCommon = part.length === 1 || (own.length > 0 && !own.includes(text));
      if (rank > 0 && spans.length > 0 && isCommon) return [];
      const spots = spans.slice(0, MOST_SPOTS).map((span) => spotOf(shown, span));
      return [{ words: part.join(' '), count: spans.length, spots }];
    }),
  );
  return { sends: texts.map(({ words }) => words.join(' ').slice(0, SENT_CHARS)), sought };
}

/** The stretch of the text at which it starts to differ from the page; for an edit, its last line too. */
function partsToSeek(shown: ShownWord[], text: string, words: string[]): string[][] {
  const known = shown.reduce((most, _, start) => Math.max(most, runFrom(shown, start, words).length), 0);
  if (known < KNOWN_START || known === words.length) return [words.slice(0, SOUGHT_WORDS)];
  const from = Math.max(0, known - SOUGHT_WORDS / 2);
  const lastLine = soughtIn(`${text.trim().split('\n').at(-1)}`).slice(0, SOUGHT_WORDS);
  const isNews = lastLine.length > 1 && lastLine.length < words.length && findWords(shown, lastLine).length === 0;
  return [words.slice(from, from + SOUGHT_WORDS), ...(isNews ? [lastLine] : [])];
}

/** Tells one place on the page from another, as long as what lies around it stays the same. */
function spotOf(shown: ShownWord[], { start, end }: Span): string {
  const link = shown[start]?.link;
  const neighbours = [shown[start - 1], shown[end]].map((word) => (word?.link === link && word?.text) || null);
  return fingerprint([link ?? null, ...neighbours], 6);
}

/**
 * Whether the longest text that the page shows is there more often than before. What other items have sent meanwhile
 * does not count.
 * @returns The link of the new match, if there is a new match.
 */
export function newMatch(shown: ShownWord[], before: Sighting, others: Sighting[]): { link?: string } | undefined {
  const gains = before.sought
    .filter((sought) => !others.some((other) => isTwin(other, before.page, sought)))
    .map((sought) => gainOf(shown, sought, others))
    .filter(({ count }) => count > 0);
  if (!gains[0]?.hasGrown) return undefined;
  // A body is seldom a link, but its title often is.
  const spans = gains.flatMap(({ hasGrown, fresh }) => (hasGrown ? fresh : []));
  return { link: spans.map(({ start }) => shown[start]?.link).find(Boolean) };
}

/** Whether another item sent the same words to the same page, and its post may have come after our first look. */
function isTwin(other: Sighting, page: string, { words, count }: Sought): boolean {
  return other.page === page && other.sought.some((theirs) => theirs.words === words && theirs.count >= count);
}

function gainOf(shown: ShownWord[], { words, count: countBefore, spots }: Sought, others: Sighting[]) {
  const spans = findWords(shown, words.split(' '));
  const old = [...spots];
  const unseen = spans.filter((span) => {
    const index = old.indexOf(spotOf(shown, span));
    return index < 0 || old.splice(index, 1).length === 0;
  });
  const theirs = others.flatMap(({ sends }) => sends).filter((text) => text !== words);
  const fresh = unseen.filter((span) => !theirs.some((text) => explains(text, shown, span)));
  const count = spans.length - (unseen.length - fresh.length);
  return { count, hasGrown: count > countBefore, fresh };
}

/** Whether the match is a part of this other text: with a word beside it, or because it is cut short there. */
function explains(text: string, shown: ShownWord[], { start, end }: Span): boolean {
  const isIn = (words: ShownWord[]) => {
    const phrase = words.flatMap((word) => (word.isDrawn ? [] : [word.text])).join(' ');
    return ` ${text} `.includes(` ${phrase}${words.at(-1)?.isCut ? '' : ' '}`);
  };
  return (
    (start > 0 && isIn(shown.slice(start - 1, end))) ||
    (end < shown.length && isIn(shown.slice(start, end + 1))) ||
    (shown[end - 1]?.isCut === true && isIn(shown.slice(start, end)))
  );
}
