import { decodeHTMLStrict } from 'entities/decode';

/*
 * Compares a text with what a site has made of it. Sites curl quotes, draw emoji as pictures, render markup and cut
 * long texts short, but they keep the words.
 */

export interface Word {
  /** In lower case, and without apostrophes. */
  text: string;
  /** Only a hyphen or the like parts it from the word before, as "beta" in "2.0-beta". */
  isJoined: boolean;
  /** An ellipsis follows, so the site may have cut the text short here, even inside the word. */
  isCut: boolean;
  /** A list's number or an emoji's `:name:`, which a site may draw in place of showing it. */
  isDrawn: boolean;
}

/** Where some words stand among others. `end` is the first position after them. */
export interface Span {
  start: number;
  end: number;
}

/** A text that is cut shorter than this could be the start of too many others. */
const SHORTEST_CUT = 15;

const INLINE_TAG = /<\/?(?:b|i|u|s|em|strong|mark|code|sub|sup|wbr)(?:\s[^<>]*)?>/gi;
const OTHER_TAG = /<(?:\/?[a-z][\w:-]*(?:\s[^<>]*)?\/?|!--[^<>]*)>/gi;
/** The address in `[text](address)` and in `[[address|text]]`. */
const LINK_ADDRESS = /\]\([^()\s]*\)|\[\[[^[\]|]*\|/g;
/** Sites show a link without this start. */
const LINK_START = /\bhttps?:\/\/(?:www\.)?|(?<![\w./@-])www\./gi;
const EMOJI = /\p{Extended_Pictographic}|\p{Emoji_Modifier}|\p{Regional_Indicator}|\((?:c|r|tm)\)/giu;
const UNSEEN = /\p{Default_Ignorable_Code_Point}|\u20e3/gu;
const APOSTROPHE = /['‘’ʼ′`´]/g;

/** These scripts put no spaces between words, so each character counts as one. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTERS = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`;
/** A number is one word with its sign and its separators, so "1.1" is no part of "1.10" or "-1.1.2". So is "C++". */
const WORD = new RegExp(
  String.raw`(?<drawn>(?<=^[ \t]{0,8})\d{1,3}[.)](?= )|(?<!\S):[a-z][\w+-]*:)|[${UNSPACED}\p{Sc}%]|` +
    String.raw`(?:(?<![^\s(])[-−–](?=\d))?${LETTERS}(?:(?<=\d)[.,:](?=\d)${LETTERS})*(?:\+\+|#(?!\w))?`,
  'gmu',
);

export function wordsOf(text: string): Word[] {
  // A feed holds HTML that was escaped once more.
  const plain = decodeHTMLStrict(decodeHTMLStrict(text))
    .replace(INLINE_TAG, '')
    .replace(OTHER_TAG, ' ')
    .replace(LINK_ADDRESS, ' ')
    .replace(LINK_START, ' ')
    .replace(EMOJI, ' ')
    .replace(UNSEEN, '')
    .replace(APOSTROPHE, '')
    .replaceAll('×', 'x')
    .normalize('NFKC')
    .toLowerCase();
  let lastEnd = Number.NEGATIVE_INFINITY;
  return [...plain.matchAll(WORD)].map(({ 0: found, index, groups }) => {
    const isJoined = index === lastEnd + 1 && '-‐._/@'.includes(plain.charAt(lastEnd));
    lastEnd = index + found.length;
    const isCut = /^\W{0,3}\.\.\./.test(plain.slice(lastEnd, lastEnd + 6));
    return { text: found.replace(/^[−–]/, '-').replace(/[.)]$/, ''), isJoined, isCut, isDrawn: Boolean(groups?.drawn) };
  });
}

/** The words to look for, to find this text. A line by itself is no list, so "1. May" keeps its number. */
export function soughtIn(text: string): string[] {
  const isList = text.trim().includes('\n');
  return wordsOf(text).flatMap((word) => (word.isDrawn && (isList || word.text.startsWith(':')) ? [] : [word.text]));
}

/** How many of the sought words stand in order from `start` on, and where they end. */
export function runFrom(shown: Word[], start: number, sought: string[]): { length: number; end: number } {
  let [length, end] = [0, start];
  for (let word = shown[end]; word && length < sought.length; word = shown[++end]) {
    if (word.text === sought[length]) length++;
    else if (!word.isDrawn || length === 0) break;
  }
  return { length, end };
}

/** Each place at which the sought words are shown: whole, or cut short with an ellipsis. */
export function findWords(shown: Word[], sought: string[]): Span[] {
  const spans: Span[] = [];
  for (let start = 0; start < shown.length; start++) {
    if (shown[start]?.text !== sought[0] || shown[start]?.isJoined) continue;
    const { length, end } = runFrom(shown, start, sought);
    const next = shown[end];
    const endsInsideWord = next?.isCut && sought[length]?.startsWith(next.text);
    const isCut = (endsInsideWord || shown[end - 1]?.isCut) && sought.slice(0, length).join(' ').length >= SHORTEST_CUT;
    if (length === sought.length ? next?.isJoined : !isCut) continue;
    spans.push({ start, end: endsInsideWord ? end + 1 : end });
    start = end - 1;
  }
  return spans;
}
