import { expect, test } from 'vitest';
import { browserSteps } from '../../../test/support/browser-steps.ts';
import { askPage } from '../../project/chrome/ask-page.ts';
import { attachTab, openLink, openSession } from '../../project/chrome/attach-tab.ts';
import { wholeOf } from '../../project/chrome/locate.ts';

const bench = browserSteps();
const each = (items: (string | number)[], row: (item: any, index: number) => string) => items.map(row).join('');

/** The lists that pawl finds in a page, or around an element, with the rows that `extract` then reads by each. */
async function listsIn(html: string, around?: string) {
  const open = bench.page(`<meta charset="utf-8">${html}`);
  const link = (await openLink(bench.chrome.cdpPort))!;
  const targetId = await link.createTab({ background: false });
  const { page } = await attachTab(link, targetId, await openSession(link, targetId));
  await page.goto(open.open);
  const whole = wholeOf(page.mainFrame());
  const lists = await (around
    ? askPage({ ...whole, all: page.locator(around).first() }, 'listsAround')
    : askPage(whole, 'readLists'));
  await page.close();
  const found = [];
  for (const { count, sample, ...action } of lists.filter((list) => list !== null)) {
    const { rows } = await bench.run([open, { ...action, as: 'rows' }]);
    expect(rows[0]).toEqual(sample);
    if (!action.more) expect(rows).toHaveLength(count);
    found.push({ ...action, rows });
  }
  return found;
}

test("a table's fields are named after its headers, and its other rows are left out", async () => {
  const rows = each(
    [1, 2],
    (n) => `<tr id="row-${n}8213"><td><input type=checkbox><td><a href="/i/${n}">Bill ${n}</a>
      <span style="position: absolute; left: -9999em">Edit</span><td>2026-01-0${n}<td>${n},50 €<td><button>Pay</button>`,
  );
  const [list, ...others] = await listsIn(`<table id="bills"><tr><th><th>Invoice<th>Due date<th>Größe<th>Action${rows}
    <tr hidden><td><td>template<td><td><td><tr><td colspan=5>Total: 4 €</table>`);
  expect(others).toEqual([]);
  expect(list!.rows).toEqual(
    [1, 2].map((n) => ({
      invoice: `Bill ${n}`,
      url: `${bench.site.url}/i/${n}`,
      dueDate: `2026-01-0${n}`,
      große: `${n},50 €`,
    })),
  );
});

test('cards in the lines of a grid are one list, whose selectors hold nothing generated', async () => {
  const card = (
    n: number,
  ) => `<div class="css-1x9ab3 card" id="ember${n}41"><h3 class="sc-bdVaJa"><a href="/p/${n}">Lamp ${n}</a></h3>
    ${n === 2 ? '' : `<span class="Price_x8Yz1">$${n}.99</span>`}<ul class="tags">${each(['new', 'red', 'big'].slice(0, n % 3), (tag) => `<li>${tag}`)}</ul>
    <time datetime="2026-03-0${n}">lately</time> <a href="/buy/${n}">Buy</a></div>`;
  const lines = each([0, 2], (n) => `<div class="line">${card(n + 1)}${card(n + 2)}</div>`);
  const [list, ...others] = await listsIn(`<nav><a href="/a">Home</a><a href="/b">Shop</a></nav><main>${lines}</main>`);
  expect(others).toEqual([]);
  expect(JSON.stringify([list!.extract, list!.fields])).not.toMatch(/css-|sc-|ember|x8Yz1|nth-/);
  expect(list!.rows).toHaveLength(4);
  const url = `${bench.site.url}/p/2`;
  expect(list!.rows[1]).toEqual({ title: 'Lamp 2', url, price: null, tags: ['new', 'red'], date: '2026-03-02' });
  expect(list!.rows[2]).toMatchObject({ price: '$3.99', tags: [] });
});

test.each([
  ['is gone', ''],
  ['only looks disabled', '<span class="disabled" style="pointer-events: none"><a href="#">Next</a></span>'],
])('"more" is the pager of the list beside it, and ends where that %s', async (_, last) => {
  const page = (titles: string[], pager: string) => `<aside><ul><li>Sea<li>Land</ul></aside>
    <main><ul>${each(titles, (title) => `<li><a href="/${title}">${title}</a>`)}</ul>${pager}</main>`;
  bench.page(page(['Next steps', 'Delta'], last), '/second');
  const [main, aside] = await listsIn(page(['Alpha', 'Beta'], '<a href="/second">Next</a>'));
  expect(main!.rows.map(({ title }) => title)).toEqual(['Alpha', 'Beta', 'Next steps', 'Delta']);
  expect(aside).not.toHaveProperty('more');
  expect(bench.site.received('GET /Next%20steps')).toEqual([]);
});

test('the "Next" that sends a form is not for paging, and what was typed is no field', async () => {
  const [list, ...others] = await listsIn(`<form method=post><ul><li>One lamp<li>Two chairs</ul>
    ${each([1, 2, 3], (n) => `<div><label>Note ${n} <textarea>private ${n}</textarea></label></div>`)}<button>Next</button></form>`);
  expect(list).toMatchObject({ rows: [{ text: 'One lamp' }, { text: 'Two chairs' }] });
  expect([list!.more, others]).toEqual([undefined, []]);
});

test('rows in shadow roots are found', async () => {
  const shadow = (html: string) => `<template shadowrootmode="open">${html}</template>`;
  const rows = each(
    ['Ada', 'Bob', 'Cy'],
    (name) =>
      `<x-person style="display: block">${shadow(`<b class="name">${name}</b> <i>${name}@example.com</i>`)}</x-person>`,
  );
  const [list] = await listsIn(`<x-people id="people">${shadow(rows)}</x-people>`);
  expect(list!.rows[2]).toEqual({ name: 'Cy', email: 'Cy@example.com' });
});

test.each([
  ['a tag in a row', '.tag', ['First', 'Second']],
  ['a header', 'th', ['Only']],
  ['a menu', 'nav a', ['Home', 'Shop']],
  ['a heading', 'h1', undefined],
])('the list around %s', async (_, clicked, titles) => {
  const posts = each(
    ['First', 'Second'],
    (title) => `<article><h2>${title}</h2><a class=tag href=/a>a</a> <a class=tag href=/b>b</a></article>`,
  );
  const [list] = await listsIn(
    `<nav><a href=/h>Home</a> <a href=/s>Shop</a></nav><h1>Blog</h1><main>${posts}</main>
    <table><thead><tr><th>Title<th>Size<tbody><tr><td>Only<td>3</table>`,
    clicked,
  );
  expect(list?.rows.map(({ title }) => title)).toEqual(titles);
});
