import { expect, test } from 'vitest';
import { nearest } from './nearest.ts';

const WORDS = ['id', 'if', 'items', 'item', 'timeout', 'onError', 'concurrency', 'hf-daily-papers'];

test.each([
  ['itmes', 'items'],
  ['item', 'item'],
  ['on_error', 'onError'],
  ['concurency', 'concurrency'],
  ['timeoutSeconds', 'timeout'],
  ['hf-daily', 'hf-daily-papers'],
  ['fi', 'if'],
  ['banana', undefined],
  ['x', undefined],
  ['', undefined],
])('%j is nearest to %j', (word, expected) => {
  expect(nearest(word, WORDS)).toBe(expected);
});
