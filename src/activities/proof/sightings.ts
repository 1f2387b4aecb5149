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
/** A text that the page shows more often than this is no title. */
const MOST_NAMESAKES = 2;
const MOST_SPOTS = 50;
const SENT_CHARS = 4000;

export interface Texts {
  own: string[];
  fixed: string[];
}

export function noteSighting(shown: ShownWord[], { own, fixed }: Texts): Pick<Sighting, 'sends' | 'sought'> {
  const longestFirst = (texts: string[], isFixed: boolean) =>
    [...new Set(texts)]
      .map((text) => ({ text, words: soughtIn(text), isFixed }))
      .filter(({ words }) => words.length > 0)
      .sort((a, b) => b.words.join(' ').length - a.words.join(' ').length);
  const owned = longestFirst(own, false);
  const texts = [...owned, ...longestFirst(fixed, owned.length > 0)].slice(0, MOST_TEXTS);
  const sought = texts.flatMap(({ text, words, isFixed }, rank) =>
    partsToSeek(shown, text, words).flatMap((part): Sought[] => {
      const spans = findWords(shown, part);
      if (rank > 0 && !canStandIn(part, spans.length, rank === 1 && !isFixed)) return [];
      const spots = spans.slice(0, MOST_SPOTS).map((span) => spotOf(shown, span));
      return [{ words: part.join(' '), count: spans.length, spots }];
    }),
  );
  return { sends: texts.map(({ words }) => words.join(' ').slice(0, SENT_CHARS)), sought };
}

/**
 * Whether a shorter text may prove a post whose longest text the page does not show. A quantity, a status or a category
 * would make anybody's next post pass for ours. The second longest is most often the title, and so gets more credit.
 */
function canStandIn(words: string[], count: number, mayBeTitle: boolean): boolean {
  if (!/\p{L}/u.test(words.join(''))) return false;
  return mayBeTitle ? count === 0 || (words.length > 1 && count <= MOST_NAMESAKES) : count === 0 && words.length > 1;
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
 * @returns The new match: its link, and whether it is all that its element or field says.
 */
export function newMatch(shown: ShownWord[], before: Sighting, others: Sighting[]) {
  const gains = before.sought
    .filter((sought) => !others.some((other) => isTwin(other, before, sought)))
    .map((sought) => gainOf(shown, sought, others))
    .filter(({ count }) => count > 0);
  if (!gains[0]?.hasGrown) return undefined;
  // A body is seldom a link, but its title often is.
  const spans = gains.flatMap(({ hasGrown, fresh }) => (hasGrown ? fresh : []));
  const standsAlone = spans.some(({ start, end }) => shown[start]?.isFirst && (shown[end]?.isFirst ?? true));
  return { link: spans.map(({ start }) => shown[start]?.link).find(Boolean), standsAlone };
}

/**
 * Whether another item sent the same words, and its post may have come to our page after our first look. One step that
 * looks at two pages, such as two threads, posts to two places. Two steps may name one list in two ways.
 */
function isTwin(other: Sighting, ours: Sighting, { words, count }: Sought): boolean {
  const theirs = other.sought.find((sought) => sought.words === words);
  if (other.page === ours.page) return theirs !== undefined && theirs.count >= count;
  return other.step !== ours.step && (theirs !== undefined || other.sends.includes(words));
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
