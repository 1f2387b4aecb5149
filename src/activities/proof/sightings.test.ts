import { expect, test } from 'vitest';
import { shownWords } from './shown-words.ts';
import { newMatch, noteSighting } from './sightings.ts';

const SITE = 'https://site.example';
const words = (text: string, type = 'text/html', within?: string) =>
  shownWords({ url: `${SITE}/list`, type, text }, within);
/** A page with these posts, oldest first. */
const list = (...titles: string[]) =>
  words(
    titles
      .map((title, id) => `<li><a href=/${id}>${title}</a> by me`)
      .reverse()
      .join(''),
  );
const sighting = (shown, own: string[], fixed: string[] = []) => ({
  at: 0,
  step: 'post',
  site: 'site',
  page: 'list',
  rendered: false,
  ...noteSighting(shown, { own, fixed }),
});

test('an older post with the same words proves nothing, and the new one gives the link', () => {
  const before = sighting(list('Hello'), ['A body that this page does not show', 'Hello there']);
  expect(newMatch(list('Hello', 'Hello there'), before, [])).toMatchObject({ link: `${SITE}/1` });
  const again = sighting(list('Hello there'), ['A body that this page does not show', 'Hello there']);
  expect(newMatch(list('Hello there', 'Other'), again, [])).toBeUndefined();
  expect(newMatch(list('Hello there', 'Hello there'), again, [before])).toMatchObject({ link: `${SITE}/1` });
});

test.each([
  ['Release 1.1 beta', 'Release 1.1 beta'],
  ['About Release 1.1', 'About Release 1.1'],
  ['Release 1.1 is late, and here is why', 'Release 1.1…'],
  ['Release 1.1', 'Release 1.1'],
])('a match that the item %j explains does not count', (theirs, shown) => {
  const [ours, other] = [sighting(list(), ['Release 1.1']), sighting(list(), [theirs])];
  expect(newMatch(list(shown), ours, [])).toBeDefined();
  expect(newMatch(list(shown), ours, [other])).toBeUndefined();
});

test('our own post counts beside such an item, whether that came ahead of it or after', () => {
  const other = sighting(list(), ['Release 1.1 beta']);
  const page = list('Release 1.1 beta', 'Release 1.1');
  for (const before of [list(), list('Release 1.1 beta')]) {
    expect(newMatch(page, sighting(before, ['Release 1.1']), [other])).toMatchObject({ link: `${SITE}/1` });
  }
});

test("a status or a category that every post has does not make a stranger's post ours", () => {
  const post = (title: string) => `${title} publish, in Product News`;
  const before = sighting(list(post('Old')), ['A title that is ours alone', 'publish'], ['Product News']);
  expect(newMatch(list(post('Old'), post('Theirs')), before, [])).toBeUndefined();
});

test.each([
  [['3'], [], '2 minutes ago', '3 minutes ago'],
  [[], ['bug'], 'Old', 'Theirs bug'],
  [['Some body', 'bug'], [], 'Old', 'Theirs bug'],
  [['Product News'], [], 'Product News. '.repeat(3), 'Product News. '.repeat(4)],
  [
    [],
    ['See the changelog for all the details'],
    'See the changelog for all the details',
    'See the changelog for all the details. '.repeat(2),
  ],
])('beside a title that never shows, %j and the constants %j prove nothing', (own, fixed, first, later) => {
  expect(newMatch(list(later), sighting(list(first), ['Blue ceramic vase', ...own], fixed), [])).toBeUndefined();
});

test('the same words from another step explain a match, but not from the same step on another thread', () => {
  const ours = sighting(list(), ['Thank you']);
  expect(newMatch(list('Thank you'), ours, [{ ...ours, page: 'thread' }])).toBeDefined();
  expect(newMatch(list('Thank you'), ours, [{ ...ours, page: 'all', step: 'other' }])).toBeUndefined();
});

test('of two items with one body, each is told by its title', () => {
  const body = 'The same long words under every title';
  const [first, second] = ['First', 'Second'].map((title) => sighting(list(), [title, body]));
  const page = list(`Second</a><p>${body}`);
  expect([newMatch(page, first!, [second!]), newMatch(page, second!, [first!])]).toMatchObject([
    undefined,
    { link: `${SITE}/0` },
  ]);
});

test('a line that is added to a long page is found, though the site renders the rest its own way', () => {
  const old = Array.from({ length: 300 }, (_, line) => `old line ${line}`).join('\n');
  const shown = old.replace('line 100', 'line one hundred');
  const before = sighting(words(shown, 'text/plain'), [`${old}\n  * [[https://a.example|Fresh news]]`]);
  expect(newMatch(words(shown, 'text/plain'), before, [])).toBeUndefined();
  expect(newMatch(words(`${shown}\nFresh news`, 'text/plain'), before, [])).toBeDefined();
});

test.each([
  [
    'application/json',
    JSON.stringify([{ url: '/api/7', html_url: '/7', title: { rendered: 'It&#8217;s <b>out</b>' } }]),
  ],
  [
    'application/rss+xml',
    `<rss><channel><link>/</link><item><title>It&amp;#8217;s out</title><link>${SITE}/7</link></item></channel></rss>`,
  ],
  [
    'application/atom+xml',
    `<feed><entry><link rel="self" href="/7.atom"/><link href="/7"/><content><![CDATA[<p>It's out</p>]]></content></entry></feed>`,
  ],
  ['text/html', `<article><a href=/me>Me</a><a href=/7><time>now</time></a><p>It's out</p></article>`],
])('finds the link in %s', (type, text) => {
  expect(newMatch(words(text, type), sighting([], ["It's out"]), [])).toMatchObject({ link: `${SITE}/7` });
});

test('what only a field, a script or another part of the page holds is not shown', () => {
  const html =
    '<title>Ours</title><textarea>Ours</textarea><script>"Ours"</script><p contenteditable>Ours</p><template>Ours</template><aside>Ours</aside><main>Theirs</main>';
  expect(words(html).map(({ text }) => text)).toEqual(['ours', 'theirs']);
  expect(words(html, 'text/html', 'main').map(({ text }) => text)).toEqual(['theirs']);
});
