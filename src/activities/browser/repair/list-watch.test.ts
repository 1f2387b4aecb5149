import { expect, test } from 'vitest';
import { changingSite, targetsOf } from '../../../../test/support/changing-site.ts';

const { bench, step } = changingSite();

const OLD = [
  ['Brass lamp', 12],
  ['Oak table', 340],
  ['Wool rug', 85],
];
const NEW = [
  ['Glass vase', 19],
  ['Pine shelf', 120],
];
const items = (goods, row = 'product', title = 'title', price = 'price') =>
  goods
    .map(([name, euros]) => `<li class="${row}"><h3 class=${title}>${name}</h3><b class=${price}>${euros} €</b></li>`)
    .join('');
const list = (rows: string, id = 'shelf') => `<h1>Shop</h1><ul id=${id}>${rows}</ul>`;
const read = (extract: string, more = {}) => ({
  extract,
  fields: { name: '.title', price: '.price' },
  as: 'rows',
  ...more,
});
const rowsOf = (goods) => goods.map(([name, euros]) => ({ name, price: `${euros} €` }));

test('rows and fields that have new names are read, with a warning', async () => {
  const visit = step([{ waitFor: '.product' }, read('.product')]);
  await visit(list(items(OLD)));
  const cards = items(NEW, 'card', 'name', 'cost').replaceAll('li', 'article');
  const result = await visit(`<h1>Shop</h1><main class=grid>${cards}</main>`);
  expect([result.value.rows, result.warnings.length]).toEqual([rowsOf(NEW), 1]);
  expect(result.repair.changes.map(({ verb }) => verb)).toEqual([
    'waitFor',
    'extract',
    'extract fields name',
    'extract fields price',
  ]);
});

test('a single value is found under its new name, but another message in its place is not taken for it', async () => {
  const visit = step([{ extract: '.total', as: 'rows' }]);
  const page = (line: string) => `<div><h1>Your basket</h1>${line}</div>`;
  await visit(page('<p class=total>Total: 12</p>'));
  expect((await visit(page('<p class=note>Nothing in it</p>'))).value.rows).toEqual([]);
  expect((await visit(page('<p class=sum>Total: 15</p>'))).value.rows).toEqual([{ text: 'Total: 15' }]);
});

test.each([
  ['nothing else is there', '.product', list(items(OLD)), list('')],
  ['another list was there before', '#shelf li', list(items(OLD)) + list(items(NEW), 'gone'), list(items(NEW), 'gone')],
  ['its rows have gone to another list', '#shelf li', list(items(OLD)), list('') + list(items(OLD), 'gone')],
  ['its rows have lost a class', '.fresh', list(items(OLD, 'product fresh')), list(items(OLD))],
  ['its rows are in another state', '.unread', list(items(OLD, 'unread')), list(items(OLD, 'seen'))],
])('a list is empty if %s', async (_, target, before, after) => {
  const visit = step([read(target)]);
  expect((await visit(before)).value.rows).toEqual(rowsOf(OLD));
  const { value, warnings } = await visit(after);
  expect([value.rows, warnings]).toEqual([[], []]);
});

test('a field that is gone is not replaced by one that stood beside it', async () => {
  const visit = step([read('.product')]);
  const withTax = (rows: string) => list(rows.replaceAll('</li>', '<b class=tax>20 €</b></li>').replace('20', '21'));
  await visit(withTax(items(OLD)));
  const { value, warnings } = await visit(withTax(items(OLD).replace(/<b.*?<\/b>/g, '')));
  expect([value.rows[0].price, warnings]).toEqual([null, []]);
});

test('two lists that are its like fail the step', async () => {
  const visit = step([read('.product')]);
  await visit(list(items(OLD)));
  const failure = await visit(list(items(NEW, 'card'), 'left') + list(items(NEW, 'tile'), 'right'));
  expect(failure.message).toContain('The site has changed: it had rows last time');
});

test.each([true, undefined])(
  'a new "next" control is followed only by a step that is readOnly (%s)',
  async (readOnly) => {
    const visit = step([read('.product', { more: '#forward' })], { readOnly });
    bench.page(list(items(NEW)), '/two');
    await visit(`${list(items(OLD))}<a id=forward href=/two>Next</a>`);
    expect((await visit(`${list(items(OLD))}<span class=disabled><a href=#>Next</a></span>`)).warnings).toEqual([]);
    const outcome = await visit(`${list(items(OLD))}<a href=/two>Older</a>`);
    expect(targetsOf(outcome)).toEqual([{ role: 'link', name: 'Older', exact: true }]);
    expect([outcome.code ?? outcome.value.rows, bench.site.received('/two').length > 1]).toEqual(
      readOnly ? [rowsOf([...OLD, ...NEW]), true] : ['repair', false],
    );
  },
);
