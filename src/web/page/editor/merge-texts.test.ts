import { expect, test } from 'vitest';
import { clashesOf, mergeTexts } from './merge-texts.ts';

/** Each letter is a line, and a final "." a final newline. */
const text = (letters: string) => [...letters].join('\n').replace('.', '');

test.each([
  ['far apart', 'abcde.', 'Abcde.', 'abcdE.', 'AbcdE.'],
  ['on neighbouring lines', 'abc.', 'aBc.', 'abC.', 'aBC.'],
  ['next to a line that was removed', 'abc.', 'abxc.', 'ac.', 'axc.'],
  ['without a final newline', 'abc', 'abcd', 'Abc', 'Abcd'],
  ['of which one adds the final newline', 'abc', 'abc.', 'abC', 'abC.'],
  ['that are the same', 'abc.', 'aXc.', 'aXcd.', 'aXcd.'],
])('changes %s are both kept', (_, base, one, other, merged) => {
  for (const [theirs, mine] of [
    [text(one), text(other)],
    [text(other), text(one)],
  ] as const) {
    expect(mergeTexts(text(base), { theirs, mine }, () => expect.unreachable())).toBe(text(merged));
  }
});

test('a clash names its line in their text, and is settled as chosen', () => {
  const [base, sides] = [text('abcd.'), { theirs: text('xyabTd.'), mine: text('abMd.') }];
  expect(clashesOf(base, sides)).toEqual([{ theirs: ['T'], mine: ['M'], line: 5, isAddition: false }]);
  const results = (['theirs', 'mine', 'both'] as const).map((choice) => mergeTexts(base, sides, () => choice));
  expect(results).toEqual(['xyabTd.', 'xyabMd.', 'xyabTMd.'].map(text));
});

test.each([
  ['a line that one changed and the other removed', 'abc.', 'aBc.', 'ac.'],
  ['a blank line in place of one that was removed', 'abc', 'a.c', 'ac'],
  ['a line that was added amid removed ones', 'abcd.', 'abxcd.', 'ad.'],
  ['lines that were added at one place', 'a.', 'ax.', 'ay.'],
  ['a line that both added, next to another change', 'ab.', 'axb.', 'axB.'],
])('%s is a clash', (_, base, theirs, mine) => {
  expect(clashesOf(text(base), { theirs: text(theirs), mine: text(mine) })).toHaveLength(1);
});
