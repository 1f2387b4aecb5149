import { expect, test } from 'vitest';
import { evaluate } from './expressions/evaluate.ts';

const matches = (shown: string, text: string) => evaluate({ expr: 'matchesText(shown, text)' }, { shown, text });

test.each([
  ["It's here - finally...", 'It&#8217;s here &#8211; finally&#8230;'],
  ['She said "bonjour" -- twice', 'SHE SAID „bonjour“ — twice'],
  ['Cafe\u0301 opens 🎉', 'New: Café\u00a0opens <img class="emoji">'],
  ['日本語 🎉', '<h2>これは日本語です</h2>'],
  ['Q&A', 'Q&amp;amp;A'],
  ['**Very** unbelievable [news](https://example.com/a)', '<p><b>Very</b> un<i>believable</i> <a href=a>news</a>'],
  ['Steps:\n1. one\n2. two :tada:', 'Steps: one two 🎉'],
  ['Steps:\n1. one\n2. two', 'Steps:\n1. one\n2. two'],
  ['1920x1080 (c) us', '1920×1080 © us'],
  ['The quick brown fox jumps', 'The quick brown f… 3 min'],
  ['The quick brown fox jumps', 'The quick brown fox [&hellip;]'],
  ['Release 1.1', 'Out now: Release 1.1.'],
  ['🎉', 'a 🎉'],
  ['Paper: https://www.example.com/a today', 'Paper: example.com/a today'],
  ['See www.example.com', 'See https://example.com'],
  ['Paper: https://example.com/2026/first', 'Paper: example.com/2026/fi…'],
])('%j is shown by %j', (text, shown) => {
  expect(matches(shown, text)).toBe(true);
});

test.each([
  ['Release 1.1', 'Release 1.10'],
  ['Release 1.1', 'Release 1.1.1'],
  ['Release 1.1', 'Release 1.1-beta'],
  ['Release 1.1', 'Pre-release 1.1'],
  ['row 1', 'row 12'],
  ['cat', 'cats'],
  ['Learn C', 'Learn C++'],
  ['It is 5 degrees', 'It is -5 degrees'],
  ['Pay $5', 'Pay €5'],
  ['1. May', '2. May'],
  ['The quick brown fox jumps', 'The quick brown fox'],
  ['The quick brown fox jumps', 'The quick…'],
  ['🎉', '🎈'],
  ['https://example.com/a', 'example.com/a/b'],
  ['https://example.com/a', 'https://blog.example.com/a'],
  ['https://example.com/2026/first', 'example.com/2026/se…'],
  ['', 'anything'],
])('%j is not shown by %j', (text, shown) => {
  expect(matches(shown, text)).toBe(false);
});
