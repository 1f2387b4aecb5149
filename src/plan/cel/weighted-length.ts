import extractUrls from 'twitter-text/dist/extractUrlsWithIndices.js';
import parseTweet from 'twitter-text/dist/parseTweet.js';
import { graphemes } from './characters.ts';

export const weightedLength = (text: string) => parseTweet(text).weightedLength;

/** At most `max` by X's count, the suffix included. It cuts neither a grapheme nor a link in two. */
export function truncateWeighted(text: string, max: number, suffix: string): string {
  if (weightedLength(text) <= max) return text;
  const ending = weightedLength(suffix) <= max ? suffix : '';
  const links = extractUrls(text);
  const cuts = Array.from(graphemes(text), ({ index }) => index).filter(
    (cut) => !links.some(({ indices: [start, end] }) => cut > start && cut < end),
  );
  let [fits, tooLong] = [0, cuts.length];
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >> 1;
    if (weightedLength(text.slice(0, cuts[middle]) + ending) <= max) fits = middle;
    else tooLong = middle;
  }
  return text.slice(0, cuts[fits]) + ending;
}
