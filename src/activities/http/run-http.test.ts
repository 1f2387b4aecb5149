import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf, stepContext } from '../../../test/support/step-context.ts';
import { chooseProxy } from './choose-proxy.ts';
import { runHttp } from './run-http.ts';

async function site(answer: (response: any, count: number) => void) {
  const seen: any[] = [];
  const server = createServer(async (request, response) => {
    answer(response, seen.push({ url: request.url, headers: request.headers, body: await text(request) }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as any).port}`, seen, server };
}

const onceOnly = (intend = async () => {}) => stepContext({ once: { key: 'k', intend } });

test('GET outlasts a 429 and a dropped connection', async () => {
  const { url, seen } = await site((response, count) => {
    if (count === 1) response.writeHead(429, { 'retry-after': '1' }).end();
    else if (count === 2) response.destroy();
    else response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('[1]'));
  });
  const context = stepContext();
  expect((await runHttp({ url, query: { a: 'b c', no: null } }, context)).value).toMatchObject({ json: [1] });
  expect(seen.map((request) => request.url)).toEqual(Array(3).fill('/?a=b%20c'));
  expect(context.logged[0]).toContain('again in 1s');
});

test.each([503, 307, undefined])('POST is not resent after %s', async (status) => {
  const { url, seen } = await site((r) => (status ? r.writeHead(status, { location: '/b' }).end() : r.destroy()));
  const failure = await failureOf(runHttp({ url, method: 'post', json: 1 }, onceOnly()));
  expect([failure.code, failure.status]).toEqual(['error', status]);
  expect(seen).toMatchObject([{ body: '1', headers: { 'idempotency-key': 'k' } }]);
});

test('unsent means that the first request never connected', async () => {
  const closed = await site(() => {});
  const { url } = await site((response) => response.writeHead(303, { location: closed.url }).end());
  closed.server.close();
  const post = (url: string) => failureOf(runHttp({ url, method: 'POST' }, onceOnly()));
  expect(await post(closed.url)).toMatchObject({
    code: 'unsent',
    message: expect.stringMatching(/POST http.*refused/),
  });
  expect((await post(url.replace('http', 'https'))).code).toBe('unsent');
  expect((await failureOf(runHttp({ url, method: 'POST' }, stepContext()))).code).toBe('error');
});

test.each([302, 303])('a once step takes a %i for success only if it expects one', async (status) => {
  const { url, seen } = await site((r) => r.writeHead(r.req.url === '/' ? status : 200, { location: '/done' }).end());
  const post = { url, method: 'POST' };
  const message = expect.stringContaining(`"expect": {"status": ${status}}`);
  expect(await failureOf(runHttp(post, onceOnly()))).toMatchObject({ code: 'error', status, message });
  expect((await runHttp({ ...post, expect: { status } }, onceOnly())).value).toMatchObject({
    status,
    url: `${url}/done`,
  });
  expect(seen.map((request) => request.url)).toEqual(['/', '/']);
  expect((await runHttp(post, stepContext())).value).toMatchObject({ status: 200 });
});

test('a write that is sent on to a login page has not succeeded, nor has a PUT that is sent on with a 302', async () => {
  const { url } = await site((r) =>
    r.writeHead(r.req.method === 'GET' ? 200 : 302, { location: `${r.req.url}?` }).end(),
  );
  const to = async (location: string) => (await site((r) => r.writeHead(302, { location: url + location }).end())).url;
  const post = { url: await to('/wp-login.php'), method: 'POST' };
  expect((await failureOf(runHttp(post, stepContext()))).message).toContain('sent on to a login page');
  const stored = await site((r) => r.writeHead(303, { location: post.url }).end());
  expect(await failureOf(runHttp({ ...post, url: stored.url }, stepContext()))).toMatchObject({ doubt: 'wrote' });
  expect((await runHttp({ ...post, expect: { status: 302 } }, onceOnly())).denial).toContain('login page');
  expect((await runHttp({ ...post, url: `${post.url}/logout` }, stepContext())).value).toMatchObject({ status: 200 });
  expect(await failureOf(runHttp({ url: await to('/new'), method: 'PUT' }, stepContext()))).toMatchObject({
    status: 302,
  });
});

test.each([
  [{ ok: false, error: 'not_in_channel' }, true],
  [{ success: false }, true],
  [{ errors: [{ message: 'Too long' }], data: { createPost: null } }, true],
  [{ errors: [{ message: 'One field is hidden' }], data: { createPost: { id: 1 } } }, false],
  [{ errors: [] }, false],
  [{ ok: true }, false],
])('the answer %j to a once step plainly says no: %s', async (json, isDenied) => {
  const { url } = await site((response) => response.end(JSON.stringify(json)));
  expect((await runHttp({ url, method: 'POST' }, onceOnly())).denial !== undefined).toBe(isDenied);
});

test.each([
  [{ json: 1 }, 'needs a method'],
  [{ headers: { a: 'b\nc' } }, 'newline'],
  [{ method: 'PUT', bodyFile: { path: 'none' } }, 'no such file'],
  [{ saveTo: { path: '.' } }, 'is a folder'],
])('%j fails ahead of intent', async (input: any, message) => {
  const { url } = await site(() => {});
  const context = onceOnly(() => Promise.reject(new Error('Intent was recorded.')));
  expect((await failureOf(runHttp({ url, ...input }, context))).message).toContain(message);
});

test('saveTo keeps only a whole, expected reply', async () => {
  const { url } = await site((r, count) => (count === 2 ? r.write('da', () => r.destroy()) : r.end('data')));
  const [context, input] = [onceOnly(), { url, saveTo: { path: 'file' } }];
  const unexpected = await failureOf(runHttp({ ...input, expect: { contentType: 'image/*' } }, context));
  expect(unexpected).toMatchObject({ status: 200, value: { text: 'data' } });
  expect((await failureOf(runHttp(input, context))).message).toContain('connection was closed');
  expect(readdirSync(context.cwd)).toEqual([]);
  await runHttp(input, context);
  expect(readFileSync(`${context.cwd}/file`, 'utf8')).toBe('data');
});

test('a form is urlencoded unless it has files', async () => {
  const { url, seen } = await site((response) => response.end());
  const [context, input] = [stepContext(), { url, method: 'POST', form: { a: 'é\n' } }];
  writeFileSync(`${context.cwd}/f.txt`, 'file');
  await runHttp(input, context);
  await runHttp({ ...input, formFiles: { f: { path: 'f.txt' } } }, context);
  const form = await new Response(seen[1].body, { headers: seen[1].headers }).formData();
  expect([seen[0].body, form.get('a'), await (form.get('f') as File).text()]).toEqual(['a=%C3%A9%0A', 'é\n', 'file']);
});

test('an abort ends a request that hangs', async () => {
  const stop = new AbortController();
  const { url } = await site(() => stop.abort(new Error('Timed out.')));
  expect((await failureOf(runHttp({ url }, stepContext({ signal: stop.signal })))).message).toContain('Timed out');
});

test('a proxy carries all but loopback and NO_PROXY', async () => {
  const proxy = await site((response) => response.end());
  const context = stepContext({ env: { HTTP_PROXY: proxy.url, NO_PROXY: '.own.test' } });
  await runHttp({ url: 'http://site.test/a' }, context);
  expect(proxy.seen).toMatchObject([{ url: 'http://site.test/a' }]);
  for (const url of [proxy.url, 'http://www.own.test']) expect(chooseProxy(new URL(url), context)).toBeUndefined();
});

test('a proxy that drops the tunnel fails the step', async () => {
  const proxy = await site(() => {});
  const context = stepContext({ env: { HTTPS_PROXY: proxy.url } });
  const failure = await failureOf(runHttp({ url: 'https://site.test', method: 'POST' }, context));
  expect(failure).toMatchObject({ code: 'unsent', message: expect.stringContaining('through the proxy') });
});
