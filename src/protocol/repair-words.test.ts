import { expect, test } from 'vitest';
import { elementInWords, outcomesOfRepair, targetInWords } from './repair-words.ts';

test.each([
  ['a "Next"', 'the link “Next”'],
  ['h2 "Say \\"hi\\""', 'the heading “Say "hi"”'],
  ['my-widget "Go"', 'the element “Go”'],
  ['button#save', 'a button without words'],
  ['a list of 12 rows', 'a list of 12 rows'],
  ['the field "price"', 'the field "price"'],
  ['".cost"', 'the marked part of each row'],
])('%s is %s', (described, words) => expect(elementInWords(described)).toBe(words));

test('a target is told without its JSON', () => {
  expect(targetInWords([{ label: 'Note' }, { selector: 'a', attr: 'href' }])).toBe(
    'its label “Note”, or else by the selector a',
  );
});

test('only a repair that a run waits for makes a run go on or fail, and only a new target changes a file', () => {
  const change: any = { from: '#a', to: '#b', holder: { file: 'a.yaml' } };
  expect(outcomesOfRepair({ id: '1', changes: [change] })).toEqual({
    approve: expect.stringMatching(/into a\.yaml.*run goes on/),
    reject: expect.stringContaining('fails'),
  });
  expect(outcomesOfRepair({ id: '1', changes: [{ ...change, to: '#a' }], isLeft: true })).toEqual({
    approve: expect.stringMatching(/^No file changes.*nothing is started/),
    reject: expect.not.stringContaining('fails'),
  });
});
