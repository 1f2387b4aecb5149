import twitter from 'twitter-text';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../../test/support/seeded-random.ts';
import { TOP_LEVEL_DOMAINS } from './top-level-domains.ts';
import { truncateWeighted, weightedLength } from './weighted-length.ts';

const PIECES = [
  ...'paper Model 42 naïve e\u0301 привет 日本 한국어 ไทย — “ ” … ™ © 😀 👍🏽 👨‍👩‍👧‍👦 🇯🇵 1️⃣ 🫠 ❤️'.split(' '),
  ...'example.com Node.js llama.cpp README.md a.co.uk v1.2 e.g. münchen.de my_site.org me@example.com'.split(' '),
  ...'https://huggingface.co/papers/2401.00001 http://example.org:8080/a_(b)?q=1&r=2 https://t.co/abc12'.split(' '),
  ...'http://127.0.0.1:3000/x https://例え.jp x.com/home?a=b https:// www. .ai /path ?q=1 #tag $X'.split(' '),
  ...'.,!?()-_/:"\n',
  ...Array(30).fill(' '),
];

function posts(seed: number, count: number): string[] {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => random.several(12, () => random.pick(PIECES)).join(''));
}

const reference = (text: string) => twitter.parseTweet(text).weightedLength;

test('weighs 5,000 generated posts as twitter-text does', () => {
  expect(posts(1, 5000).filter((post) => weightedLength(post) !== reference(post))).toEqual([]);
});

test("knows twitter-text's top-level domains", () => {
  const { validGTLD, validCCTLD } = (twitter as any).regexen;
  const theirs = [validGTLD, validCCTLD].flatMap(({ source }) => source.match(/^\(\?:\(\?:(.*?)\)/)[1].split('|'));
  expect(TOP_LEVEL_DOMAINS.trim().split(/\s/)).toEqual(theirs.sort());
});

test('a truncated post fits by twitter-text, and ends between graphemes', () => {
  const random = seededRandom(2);
  for (const post of posts(3, 1000)) {
    const max = 3 + random.below(50);
    const cut = truncateWeighted(post, max, '...');
    expect(reference(cut), post).toBeLessThanOrEqual(max);
    if (reference(post) <= max) expect(cut).toBe(post);
    else {
      const starts = Array.from(new Intl.Segmenter().segment(post), ({ index }) => `${post.slice(0, index)}...`);
      expect(starts).toContain(cut);
    }
  }
});

test('keeps as much as fits, and a link whole or not at all', () => {
  const post = 'Read https://example.com/a/very/long/path/indeed/it/is now, 日本語';
  expect(truncateWeighted(post, 27, '')).toBe('Read ');
  expect(truncateWeighted(post, 28, '')).toBe('Read https://example.com/a/very/long/path/indeed/it/is');
  expect(truncateWeighted('日本語日本語', 7, '…')).toBe('日本…');
});

test.each(['a.', 'a-', '日', 'x.com/(', 'http://a.com/.'])('a long run of %j does not hang it', (piece) => {
  const text = `.${piece.repeat(20_000)}`;
  expect(weightedLength(text)).toBeGreaterThan(280);
  expect(weightedLength(truncateWeighted(text, 280, '…'))).toBeLessThanOrEqual(280);
});
