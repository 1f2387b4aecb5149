import { expect, test } from 'vitest';
import { compareTexts } from './compare-texts.ts';

const numbered = (from: number, to: number) => Array.from({ length: to - from }, (_, at) => `${from + at}\n`).join('');

test('the words that changed are marked, and what is far from them is folded', () => {
  const around = (line: string) => `${numbered(0, 10)}${line}\n${numbered(10, 20)}`;
  const sides = (word: string) => [
    { text: 'click: ', changed: false },
    { text: word, changed: true },
    { text: '\n', changed: false },
  ];
  expect(compareTexts(around('click: Post'), around('click: Reply'))).toEqual([
    { kind: 'folded', lines: 8 },
    { kind: 'same', text: '8\n9\n' },
    { kind: 'changed', before: sides('Post'), after: sides('Reply') },
    { kind: 'same', text: '10\n11\n' },
    { kind: 'folded', lines: 8 },
  ]);
});

test.each([
  ['', 'a\n'],
  ['a\n', ''],
  ['a\nb\n', 'a\nnew\nb\n'],
  ['a\nb', 'a\nb\n'],
  ['a 🙂\nb', 'a 🙁\nb\nc'],
])('%j and %j can each be read whole from their side', (before, after) => {
  const side = (which: 'before' | 'after') =>
    compareTexts(before, after)
      .flatMap((row) => (row.kind === 'changed' ? row[which] : row.kind === 'same' ? [row] : []))
      .map(({ text }) => text)
      .join('');
  expect([side('before').trimEnd(), side('after').trimEnd()]).toEqual([before.trimEnd(), after.trimEnd()]);
});

test('line endings are no difference', () => {
  expect(compareTexts('a\r\nb\r\n', 'a\nb\n')).toEqual([{ kind: 'same', text: 'a\nb\n' }]);
});
