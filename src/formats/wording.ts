import { nearest } from '../plan/nearest.ts';

export const quote = (word: string) => JSON.stringify(word);

/** `a, b or c` */
export function listed(words: readonly string[], conjunction: 'and' | 'or'): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} ${conjunction} ${words.at(-1)}`;
}

export function didYouMean(word: string, candidates: readonly string[]): string | undefined {
  const near = nearest(word, [...candidates]);
  return near === undefined ? undefined : `Did you mean ${quote(near)}?`;
}
