import { expect, test } from 'vitest';
import { indentAfter } from './yaml-indent.ts';

test.each([
  ['steps:', 2],
  ['  - browser: # opens the page', 6],
  ['  - shell: |', 6],
  ['  - http: https://example.com/#top', 4],
  ['    "a: b": c', 4],
  ['  - https://example.com', undefined],
  ['  # steps:', undefined],
  ['  json: {', undefined],
])('Enter after %j goes on at column %s', (line, column) => {
  expect(indentAfter(line)).toBe(column);
});
