import { describe, expect, onTestFinished, test } from 'vitest';
import { browserSteps } from '../../../test/support/browser-steps.ts';
import { startSite } from '../../../test/support/site.ts';
import { failureOf } from '../../../test/support/step-context.ts';
import { lookAhead, runProof } from './run-proof.ts';
import { StepProof } from './step-proof.ts';

const bench = browserSteps();
const texts = { own: ['Fresh news'], fixed: [] };
const LOGIN = { html: '<form><input name=user><input type=password></form>' };

describe.each(['a browser', 'an http'])('%s step', (kind) => {
  const context = () => ({ ...bench.context, target: kind === 'a browser' ? bench.target : undefined });
  const ahead = async (path = '/list') =>
    ((await lookAhead({ url: bench.site.url + path }, texts, context())) as any).sighting;
  const again = async (before, path = '/list') =>
    (await runProof({ url: bench.site.url + path, before, key: {} }, context())).value;

  test('takes a 404 for no match, and then finds the post in a feed that it may not cache', async () => {
    bench.site.on('/list', {
      status: 404,
      html: 'There is no Fresh news.',
      headers: { 'cache-control': 'max-age=600' },
    });
    const before = await ahead();
    expect(await again(before)).toMatchObject({ found: false });
    const body = '<rss><item><title>Fresh news</title><link>https://example.com/1</link></item></rss>';
    bench.site.on('/list', { body, headers: { 'content-type': 'application/rss+xml' } });
    expect(await again(before)).toMatchObject({ found: true, url: 'https://example.com/1' });
  });

  test.each([
    [{ status: 503 }, 'HTTP 503'],
    [LOGIN, 'login page'],
    [{ status: 302, headers: { location: '/users/sign_in' } }, 'login page'],
  ])('cannot look at %j', async (reply, cause) => {
    bench.site.on('/list', reply);
    bench.site.on('/users/sign_in', { html: '<div id=app></div>' });
    expect((await failureOf(ahead())).message).toContain(cause);
  });

  test('does not judge another page by what the first one showed', async () => {
    bench.site.on('/list', { html: '<p>Fresh news' });
    expect((await failureOf(again(await ahead('/typo')))).message).toContain('another page');
  });

  test('is not taken in by an error message that repeats the text', async () => {
    bench.site.on('/list', { html: '<p>Nothing yet' });
    const before = await ahead();
    const flash = ['<p>Could not save "Fresh news"'];
    bench.site.on('/list', () => ({ html: flash.pop() ?? '<p>Nothing yet' }));
    expect(await again(before)).toMatchObject({ found: false });
  });
});

test("a browser runs the page's scripts with its login, and fails if they cannot get their data", async () => {
  const posts = ['Fresh news'];
  let status = 200;
  await bench.run([bench.page(`<script>document.cookie = 'me=1'</script>`)]);
  bench.site.on('/api', ({ headers }) => ({ status, json: headers.cookie === 'me=1' ? posts : [] }));
  const { open: url } = bench.page(
    `<script>fetch('/api').then((reply) => reply.json()).then((posts) => requestAnimationFrame(() =>
      posts.forEach((post, id) => document.body.insertAdjacentHTML('beforeend', '<a href=/' + id + '>' + post + '</a>'))))</script>`,
    '/app',
  );
  const context = { ...bench.context, target: bench.target };
  const before = ((await lookAhead({ url }, texts, context)) as any).sighting;
  expect(before.sought).toMatchObject([{ count: 1 }]);
  posts.push('Fresh news');
  expect((await runProof({ url, before, key: {} }, context)).value).toMatchObject({
    found: true,
    url: `${bench.site.url}/1`,
  });
  status = 429;
  expect((await failureOf(lookAhead({ url }, texts, context))).message).toContain('did not load whole');
});

test("an http step's credentials go to its own origin and no further", async () => {
  const other = await startSite({ '/*': { json: [] } });
  onTestFinished(other.close);
  bench.site.on('/list', { json: [] });
  bench.site.on('/moved', { status: 302, headers: { location: `${other.url}/moved` } });
  const headers = { Authorization: 'Bearer t', 'Content-Type': 'text/plain' };
  const sender = { url: `${bench.site.url}/posts?api_key=k`, query: { title: 'x' }, headers };
  for (const url of [`${bench.site.url}/list`, `${bench.site.url}/moved`, `${other.url}/list`]) {
    await lookAhead({ url, sender }, texts, bench.context);
  }
  const sent = (visits) => visits.map(({ headers, query }) => [headers.authorization, headers['content-type'], query]);
  expect(sent(bench.site.received('/list'))).toEqual([['Bearer t', undefined, { api_key: 'k' }]]);
  expect(sent(other.received())).toEqual(Array(2).fill([undefined, undefined, {}]));
});

test('no secret is looked for or kept', async () => {
  bench.site.on('/list', { json: [] });
  const own = [
    'Fresh news',
    'my s3cret value',
    'typed into a password field',
    { token: 'named like one', title: 'Title' },
  ];
  const context = { ...bench.context, mask: (text: string) => text.replace('s3cret', '***') };
  const request = { url: `${bench.site.url}/list`, texts: { own, fixed: [] } };
  const proof = new StepProof({ env: {} } as any, request, context);
  await proof.lookAhead(['typed into a password field']);
  expect(proof.before).toMatchObject({ sighting: { sends: ['fresh news', 'title'] } });
});
