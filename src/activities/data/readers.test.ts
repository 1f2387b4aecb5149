import { describe, expect, test } from 'vitest';
import { workbook } from '../../../test/support/workbook.ts';
import { runReader } from './readers.ts';

const parsed = (parse, content: string | Buffer, more = {}): Promise<any> =>
  runReader({ bytes: Buffer.from(content) }, { parse, ...more });
const rowsOf = async (content: string | Buffer, sheet?: string) =>
  (await parsed('table', content, { sheet })).value.rows;

describe('a table', () => {
  const rows = [
    { name: 'Zoë "Z", Ltd', zip: '01067', note: 'one\ntwo' },
    { name: 'Bo', zip: '1,50', note: '' },
  ];
  const clean = 'name,zip,note\n"Zoë ""Z"", Ltd",01067,"one\ntwo"\nBo,"1,50",\n';
  const semicolons = 'name;zip;note\n"Zoë ""Z"", Ltd";01067;"one\ntwo"\nBo;1,50;\n';
  const cells = [Object.keys(rows[0]), ...rows.map(Object.values)];

  test.each<[string, string | Buffer]>([
    ['commas', clean],
    ['semicolons', semicolons],
    ['tabs in UTF-16', Buffer.from(`\ufeff${semicolons.replaceAll(';', '\t')}`, 'utf16le')],
    ['a byte order mark and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['mixed line endings', clean.replace('\n', '\r\n')],
    ['empty rows and columns', `\n,,\n${clean.replace('note', 'note,,').replace('Bo', ' \n,,\nBo')},,\n`],
    ['a short last row', clean.slice(0, -2)],
    ['a padded header', clean.replace('name,zip', 'name ,zip ')],
    ['a repeated header', clean.replace('Bo', 'name,zip,note\nBo')],
    ['the header of a file that was joined on', clean.replace('Bo', '\ufeff"name",zip,note\nBo')],
    ['a title', `Customers\n${semicolons}`],
    ['a title with a comma', `Customers, March\n${clean}`],
    ['a title with a comma over semicolons', `Customers, March\n${semicolons}`],
    ['a padded title and notes', `Customers,,\nAccount,12,\n,,\n${clean}`],
    ["Excel's sep line", `sep=;\n${semicolons}`],
    ['a workbook', workbook({ List: cells })],
    [
      'a title in a workbook',
      workbook({ Empty: [], '(Lists)': [['a']], List: [['Customers'], [], ...cells.map((row) => [null, ...row])] }),
    ],
  ])('with %s gives the same rows', async (_, content) => expect(await rowsOf(content)).toEqual(rows));

  test.each([
    ['', []],
    ['a,b\n', []],
    ['a, b\n1, 2', [{ a: '1', b: '2' }]],
    ['sep=;\n# Source: shop\na\n1', [{ a: '1' }]],
    ['sep=;\nname\nLee,J\nDoe,K', [{ name: 'Lee,J' }, { name: 'Doe,K' }]],
    ['name;price, net\nTea;1,50', [{ name: 'Tea', 'price, net': '1,50' }]],
    ['email\na@b.c\n\nd@e.f', [{ email: 'a@b.c' }, { email: 'd@e.f' }]],
    ['Prices\nname;price\nTea;1,50\n', [{ name: 'Tea', price: '1,50' }]],
    [
      'a,b,c\n1\n2\n',
      [
        { a: '1', b: '', c: '' },
        { a: '2', b: '', c: '' },
      ],
    ],
    ['__proto__,b\n 1 ,2', [{ ['__proto__']: ' 1 ', b: '2' }]],
  ])('%j is read', async (content, expected) => expect(await rowsOf(content)).toEqual(expected));

  test.each<[string | Buffer, string]>([
    ['a,b\n1,2\nSmith, J,3\n4,5', 'row 3 has a cell in column 3'],
    ['a,b\nx,y,z\nu,v,w', 'row 2 has a cell in column 3'],
    ['url\nhttp://a\nhttp://b?x=y,z', 'row 3 has a cell in column 2'],
    [',a\n0,x\n1,y', 'row 2 has a cell in column 1'],
    ['a,a\n1,2', '"a" twice'],
    ['1,2\n3,4', 'holds no names'],
    ['Guests\n\nname\nAda\nBo', 'may be its header or a title'],
    ['name\nLee, J\nDoe, K', 'one column whose cells hold commas'],
    ['{"error": "Log in"}', 'it is JSON'],
    [workbook({ A: [['id'], [1.85000000000001e18]] }), 'the number in A2 has more digits'],
    ['a,b\n1,2\n"3,4\n5,6', 'line 3 has a quote that is never closed'],
    ['a,b\n"5" disk,2\n', 'line 2 has text after a closing quote'],
    [Buffer.from('a\nZoë', 'latin1'), 'line 2 is not UTF-8'],
    [Buffer.from('a,b', 'utf16le'), 'UTF-16'],
    ['<!DOCTYPE html><p>Log in', 'web page'],
    [Buffer.from('d0cf11e0', 'hex'), '.xls'],
    [workbook({ A: [['a']] }).subarray(0, 200), 'no sound .xlsx'],
    [workbook({ May: [['a']], June: [['a']] }, { activeTab: 1 }), 'the sheets "May" and "June"'],
  ])('fault %# names its cause', (content, words) => expect(rowsOf(content)).rejects.toThrow(words));

  test('that is empty, or the first of several sheets, comes with a warning', async () => {
    expect((await parsed('table', '')).warnings).toEqual([expect.stringContaining('empty')]);
    expect(await parsed('table', workbook({ List: cells, Notes: [['a']] }))).toMatchObject({
      value: { rows },
      warnings: [expect.stringContaining('and not "Notes"')],
    });
  });

  test('of two columns may have a caption of two cells', async () => {
    expect(await rowsOf('Exported:;01.03.2026\nid;title\n1;a\n')).toEqual([{ id: '1', title: 'a' }]);
  });

  test('a merged cell counts for each row that has cells beside it', async () => {
    const grid = [
      ['team', 'name'],
      ['Red', 'Ada'],
      [null, 'Bo'],
      ['Blue', 'Cy'],
      [null, null],
    ];
    expect(await rowsOf(workbook({ A: grid }, { merges: ['A2:A3', 'A4:A5', 'B4:B5'] }))).toEqual([
      { team: 'Red', name: 'Ada' },
      { team: 'Red', name: 'Bo' },
      { team: 'Blue', name: 'Cy' },
    ]);
  });

  test('a cell of a workbook is text as it is shown, and a date is in ISO form', async () => {
    const cases: [any, string][] = [
      [[1067, '00000'], '01067'],
      [[0.15, '0%'], '15%'],
      [[1.1, '0.00'], '1.10'],
      [0.1 + 0.2, '0.3'],
      [4930123456789, '4930123456789'],
      [[4930123456789, '0.00E+00'], '4930123456789'],
      [6.02e23, '6.02e+23'],
      [[90 / 86_400, 'mm:ss'], '01:30'],
      [-5, '-5'],
      [[-5.5, '0.00;[Red]0.00'], '-5.50'],
      [[-5.5, '0.00;(0.00)'], '(5.50)'],
      [true, 'TRUE'],
      [[45352, 'd/m/yy'], '2024-03-01'],
      [[45352.75, 'm/d/yy h:mm'], '2024-03-01T18:00'],
      [[0.5, 'h:mm AM/PM'], '12:00'],
      [[1.5, '[h]:mm'], '36:00'],
    ];
    const book = workbook({ Other: [['x']], Values: [['v'], ...cases.map(([cell]) => [cell])] });
    expect(await rowsOf(book, 'values')).toEqual(cases.map(([, v]) => ({ v })));
    await expect(rowsOf(book, 'None')).rejects.toThrow('only "Other" and "Values"');
    const fromMac = workbook({ A: [['v'], [[43890, 'd/m/yy']]] }, { date1904: true });
    expect(await rowsOf(fromMac)).toEqual([{ v: '2024-03-01' }]);
  });
});

describe('a feed', () => {
  const html = '<p>Tea &amp; <b>cake</b></p><p>1 &lt; 2</p>';
  const escaped = html.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const item = {
    id: '1850000000000000001',
    title: 'Q&A: it’s <new>',
    url: 'https://a.test/p?a=1&b=2',
    date: '2023-07-03T08:25:00.000Z',
    text: 'Tea & cake\n\n1 < 2',
    html,
    author: 'Zoë',
  };
  const rss = (inside: string) =>
    `<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>T</title><item>${inside}</item></channel></rss>`;
  const common = `<guid>${item.id}</guid><link>/p?a=1&amp;b=2</link><pubDate>Mon, 03 Jul 2023 10:25:00 CEST</pubDate><dc:creator>Zoë</dc:creator>`;
  const plain = rss(`${common}<title>Q&amp;A: it&#8217;s &lt;new></title><description>${escaped}</description>`);
  const itemsOf = async (content: string | Buffer) =>
    (await parsed('feed', content, { url: 'https://a.test/feed' })).value.items;

  test.each<[string, string | Buffer]>([
    ['RSS', plain],
    ['RSS in Latin-1', Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${plain}`, 'latin1')],
    [
      'RSS with CDATA',
      rss(`${common}<title><![CDATA[Q&A: it&rsquo;s <new>]]></title><description><![CDATA[${html}]]></description>`),
    ],
    [
      'Atom',
      `<feed xmlns="http://www.w3.org/2005/Atom"><author><name>Zoë</name></author><entry><id>${item.id}</id>
       <title type="html">Q&amp;amp;A: it’s &amp;lt;new></title><link rel="edit" href="/e"/><link href="/p?a=1&amp;b=2"/>
       <updated>2023-07-03T10:25:00+02:00</updated><content type="html">${escaped}</content></entry></feed>`,
    ],
    [
      'JSON Feed',
      JSON.stringify({
        version: 'https://jsonfeed.org/version/1.1',
        items: [{ ...item, content_html: html, date_published: item.date, author: { name: 'Zoë' } }],
      }).replace(`"${item.id}"`, item.id),
    ],
  ])('as %s gives the same item', async (_, content) => expect(await itemsOf(content)).toEqual([item]));

  test('has every field in an item that lacks most, and warns of a date that it cannot read', async () => {
    const date = 'dom, 02 ott 2022 18:55:00 GMT';
    const { value, warnings } = await parsed('feed', rss(`<link>https://a.test/1</link><pubDate>${date}</pubDate>`));
    const url = 'https://a.test/1';
    expect(value.items).toEqual([{ id: url, url, title: '', text: '', html: '', date: null, author: null }]);
    expect(warnings).toEqual([expect.stringContaining(date)]);
  });

  test.each([
    ['<html><p>Log in', 'not RSS, Atom or JSON Feed'],
    [plain.slice(0, plain.indexOf('</channel>')), 'cut short'],
    ['{"items": [\n}', 'line 2'],
  ])('fault %# names its cause', (content, words) => expect(itemsOf(content)).rejects.toThrow(words));
});

test('JSON and YAML keep their values', async () => {
  const json = { id: '1850000000000000001', zip: '08989', n: 1.5 };
  expect((await parsed('json', '\ufeff{"id": 1850000000000000001.0, "zip": "08989", "n": 1.50}')).value.json).toEqual(
    json,
  );
  expect((await parsed('yaml', 'null: 1')).value.json).toEqual({ null: 1 });
  expect(await parsed('yaml', 'id: 1850000000000000001\nzip: 08989\nn: 1.50')).toMatchObject({
    value: { json },
    warnings: [expect.stringContaining('line 3: YAML reads 1.50 as the number 1.5')],
  });
});

test.each([
  ['json', '{\r\n"a": 1\r\n"b": 2}', /line 3, column 1: a comma is missing/],
  ['json', '', /empty/],
  ['yaml', 'a: 1\nb: [1\nc: 2', /line 3: This is not valid YAML/],
  ['yaml', 'a: 1\na: 2', /line 2: The key "a" is already set/],
])('faulty %s %# fails with its line and cause', (parse, text, words) =>
  expect(parsed(parse, text)).rejects.toThrow(words),
);
