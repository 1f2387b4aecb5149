import { expect, test } from 'vitest';
import { parseSource } from '../source/parse-source.ts';
import { readDedupFile } from './read-data.ts';

const at = '2026-03-01T09:00:00.000Z';
const read = (store: string, content: unknown) =>
  readDedupFile(parseSource(`${store}.json`, typeof content === 'string' ? content : JSON.stringify(content)), store);

test.each([
  ['posted-papers', { papers: [{ arxivId: '2603.00120', postedAt: at }] }, '2603.00120'],
  [
    'replied-posts',
    { posts: [{ postUrl: 'https://x.com/a1/status/1900000000000000001', repliedAt: at }] },
    '1900000000000000001',
  ],
  ['a-copy', { posts: [{ postUrl: 'https://x.com/a1/status/19/photo/1', repliedAt: at }] }, '19'],
  [
    'linkedin-commented-posts',
    { posts: [{ postUrl: 'https://www.linkedin.com/posts/a-123_b-share-7400000000000000001-Ab1d/', commentedAt: at }] },
    '7400000000000000001',
  ],
  ['mine', { version: 1, items: [{ id: 'https://x.com/a/status/1', processedAt: at }] }, 'https://x.com/a/status/1'],
  ['counted', { items: [{ id: 7, processedAt: '2026-03-01 10:00:00+0100' }] }, '7'],
])('%s gives the key that a native definition uses', (store, content, key) => {
  expect(read(store, content)).toEqual({ data: [{ key, at }], problems: [] });
});

test('an address with no id is kept, with a warning', () => {
  expect(read('replied-posts', { posts: [{ postUrl: 'https://x.com/home' }] })).toMatchObject({
    data: [{ key: 'https://x.com/home' }],
    problems: [{ severity: 'warning' }],
  });
});

test("a script's output is not taken for a dedup file", () => {
  expect(read('papers', { papers: [{ arxivId: '2603.00120', title: 'Found, not posted' }] })).toBeUndefined();
  expect(read('list', [1, 2])).toBeUndefined();
});

test.each([
  ['mine', '{"version": 1, "items": [{"id": "a"}, {"id'],
  ['mine', ''],
  ['mine', '{"version": 1, "items": [{"id": 1900000000000000001}]}'],
  ['mine', '{"version": 1, "items": [{"id": "a"}], "items": []}'],
  ['posted-papers', '{"papers": [{"arxivId": 2603.00120}]}'],
  ['replied-posts', '{"version": 1}'],
])('%s is corrupt as %s', (store, text) => {
  const { data, problems } = read(store, text)!;
  expect([data, problems[0]]).toMatchObject([undefined, { severity: 'error', file: `${store}.json` }]);
});
