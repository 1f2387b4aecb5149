import { readFileSync } from 'node:fs';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { startSite } from '../../../test/support/site.ts';
import { failureOf, stepContext } from '../../../test/support/step-context.ts';
import { runHttp } from './run-http.ts';

const site = await startSite();
afterAll(() => site.close());

const bytes = (text: string) => Buffer.from(text, 'latin1');

function get(
  type: string,
  body: Buffer | string,
  { encoding = 'identity', status = 200, ...input }: any = {},
  context = stepContext(),
): Promise<any> {
  site.on('/', { status, body, headers: { 'content-type': type, 'content-encoding': encoding } });
  return runHttp({ url: site.url, ...input }, context);
}

test.each<[string, Buffer | string, string]>([
  ['text/html; charset=ISO-8859-1', bytes('Gr\xfc\xdfe'), 'Grüße'],
  ['text/html; charset=windows-1252', bytes('\x93Tea\x94 \x96 5 \x80'), '“Tea” – 5 €'],
  ['text/html; charset="gbk"', bytes('\xd6\xd0\xce\xc4'), '中文'],
  ['application/rss+xml', bytes('<?xml version="1.0" encoding="ISO-8859-1"?><a>B\xe5t'), 'Båt'],
  ['text/html', bytes('<meta charset="windows-1251">\xcf\xf0\xe8\xe2\xe5\xf2'), 'Привет'],
  ['application/json', Buffer.from('\ufeff{"a":"é"}', 'utf16le'), '{"a":"é"}'],
  ['text/plain; charset=latin1', '\ufeffé', 'é'],
  ['application/json', `{"page": "<meta charset='gbk'>é"}`, 'é'],
  ['text/xml', '<?xml version="1.0"?><a><![CDATA[<p><meta charset="gbk">é', 'é'],
])('a reply of %s is decoded as it declares, case %#', async (type, body, text) => {
  expect((await get(type, body)).value.text).toContain(text);
});

test('a reply that is compressed twice, or names its compression in capitals, is read', async () => {
  const { value } = await get('text/plain', brotliCompressSync(gzipSync('[1]')), { encoding: 'GZIP, br' });
  expect(value.json).toEqual([1]);
});

test.each<[Buffer | string, object, string]>([
  [bytes('a\nB\xe5t'), {}, 'line 2 is not UTF-8'],
  ['plain', { encoding: 'gzip' }, 'cannot be decompressed as gzip'],
  [gzipSync('a'.repeat(999)).subarray(0, 20), { encoding: 'gzip' }, 'cannot be decompressed'],
  ['plain', { encoding: 'zstd', saveTo: { path: 'file' } }, 'cannot be decompressed as zstd'],
  ['{"a":\n}', { parse: 'json' }, 'line 2'],
])('unreadable reply %# fails, and leaves a write in doubt', async (body, input, words) => {
  const failure = await failureOf(get('text/plain', body, { method: 'POST', ...input }));
  expect(failure).toMatchObject({ message: expect.stringContaining(words), status: 200, doubt: 'lost' });
});

test('bytes that are no text are saved, or left out with a warning', async () => {
  const [image, context] = [bytes('\x89PNG'), stepContext()];
  expect(await get('image/png', image)).toMatchObject({
    value: { text: '' },
    warnings: [expect.stringContaining('saveTo')],
  });
  await get('image/png', image, { saveTo: { path: 'a.png' } }, context);
  expect(readFileSync(`${context.cwd}/a.png`)).toEqual(image);
});

test('a write does not fail on a binary receipt, or on the page of an expected redirect', async () => {
  const [type, body] = ['application/octet-stream', bytes('\x08\x96')];
  expect((await get(type, body, { method: 'POST' })).value).toMatchObject({ status: 200, text: '' });
  expect((await failureOf(get(type, body))).message).toContain('saveTo');
  const moved = await get('text/html', bytes('Gr\xfcn'), { method: 'POST', status: 302, expect: { status: 302 } });
  expect(moved.value.status).toBe(302);
});

test('an error page, and a reply to a run of 0.1.0, may hold any bytes', async () => {
  expect((await failureOf(get('text/plain', bytes('B\xe5d'), { status: 400 }))).message).toContain('400 Bad Request');
  expect((await get('text/plain', bytes('B\xe5d'), {}, stepContext({ planVersion: 1 }))).value.text).toBe('B\ufffdd');
});

test('parse reads the reply, but not the page of an expected 404', async () => {
  const table = await get('text/csv; charset=windows-1252', bytes('name;zip\nZo\xeb;01067'), { parse: 'table' });
  expect(table.value).toMatchObject({ status: 200, rows: [{ name: 'Zoë', zip: '01067' }] });
  const gone = await get('text/html', 'Gone', { parse: 'json', status: 404, expect: { status: [200, 404] } });
  expect(gone.value).toMatchObject({ status: 404, json: null });
});
