import { expect, test } from 'vitest';
import { isUnlike } from './likeness.ts';

const saying = (words: string) => ({ words, marks: ['', ''], beside: [] }) as any;

test.each([
  ['Save', 'Save changes', false],
  ['Send 3', 'Send 12', false],
  ['Save', 'Save and delete', true],
  ['Publish later', 'Publish', true],
])('a commit on "%s" that now finds "%s" is a guess: %s', (was, now, isGuess) => {
  expect(isUnlike(saying(was), saying(now))).toBe(isGuess);
});
