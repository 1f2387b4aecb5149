import { cutAddress, restOf } from './cells.ts';
import { type Gesture, isFill } from './gesture.ts';

/** Whether an address holds nothing that the site has made for this row: no number, and no slug of a typed text. */
export function isForeseeable(url: string, gestures: Gesture[]): boolean {
  const tokensOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const typed = gestures.filter(isFill).map(({ text }) => text);
  const typedWords = new Set(typed.flatMap(tokensOf));
  const standIns = typed.map((value) => ({ value, write: () => '' }));
  const fixedIn = (address: string) =>
    cutAddress(restOf(address), standIns).flatMap((piece) => (typeof piece === 'string' ? tokensOf(piece) : []));
  const opened = gestures.flatMap((gesture) => (gesture.verb === 'open' ? [fixedIn(gesture.url)] : []));
  const isMade = (token: string) => !/^v\d$/.test(token) && (/\d/.test(token) || typedWords.has(token));
  // Issue 1 of project 1 has one number more than the project's page.
  const made = fixedIn(url).filter(isMade);
  const countIn = (tokens: string[], token: string) => tokens.filter((other) => other === token).length;
  return made.every((token) => opened.some((tokens) => countIn(tokens, token) >= countIn(made, token)));
}
