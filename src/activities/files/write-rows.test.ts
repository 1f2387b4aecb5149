import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { failureOf, stepContext } from '../../../test/support/step-context.ts';
import { runRead } from './run-read.ts';
import { runWrite } from './run-write.ts';

function file(name = 'out.csv') {
  const [context, path] = [stepContext(), { path: name }];
  return {
    save: (content: string | Buffer) => writeFileSync(`${context.cwd}/${name}`, content),
    text: () => readFileSync(`${context.cwd}/${name}`, 'utf8'),
    rows: async () => ((await runRead({ path, parse: 'table' }, context)).value as any).rows,
    write: (rows) => runWrite({ path, rows }, context),
    append: (rows, visit = 'visit') => runWrite({ path, rows, append: true }, { ...context, visit }),
  };
}

test('rows become CSV for a spreadsheet, with a column for every key', async () => {
  const out = file();
  await out.write([
    { name: 'Zoë, "Z"', n: -5 },
    { name: null, tags: ['a'], n: '-1.5' },
  ]);
  expect(out.text()).toBe('\ufeffname,n,tags\r\n"Zoë, ""Z""",-5,\r\n,-1.5,"[""a""]"\r\n');
  const tabs = file('out.tsv');
  await tabs.write([{ a: 1, b: 2 }]);
  expect(tabs.text()).toBe('\ufeffa\tb\r\n1\t2\r\n');
});

test('no cell becomes a formula, and each reads back as it was', async () => {
  const formulas = ['=1+1', '=A1\n+1', '+4930', '-1+1', '@ada', ' =1', '\t1', "'=1"];
  const rows = [...formulas, 'a;=1', 'b;c', "'tis", '01067'].map((text) => ({ '=text': text }));
  const out = file();
  await out.write(rows.slice(0, 1));
  await out.append(rows.slice(1));
  for (const text of ['=text', ...formulas]) expect(out.text()).toContain(`"'${text}"\r\n`);
  expect(await out.rows()).toEqual(rows);
});

test('appends write the header once, and a repeated one adds nothing', async () => {
  const out = file();
  await Promise.all([out.append([{ a: 1, b: 2 }], 'first'), out.append([], 'none')]);
  await out.append([{ b: 4, a: 3 }], 'second');
  await out.append([{ a: 1, b: 2 }], 'first');
  expect(out.text()).toBe('\ufeffa,b\r\n1,2\r\n3,4\r\n');
});

test("an append follows the file's own columns, delimiter and line ending", async () => {
  const out = file();
  out.save('Sent\nb;a;c\n1;2;3');
  await out.append([{ a: 'x', b: 'y' }]);
  expect(out.text()).toBe('Sent\nb;a;c\n1;2;3\ny;x;\n');
});

test.each<[string, string | Buffer, unknown, string]>([
  ['out.csv', 'a,b\n', [{ c: 1 }], 'has "a" and "b", but not "c"'],
  ['out.csv', Buffer.from('a\né\n', 'latin1'), [{ a: 1 }], 'not UTF-8'],
  ['out.csv', 'a\n', ['text'], 'must be a map'],
  ['out.xlsx', 'a\n', [{ a: 1 }], 'written as CSV'],
])('refused append %# leaves the file alone', async (name, content, rows, words) => {
  const out = file(name);
  out.save(content);
  expect((await failureOf(out.append(rows))).message).toContain(words);
  expect(out.text()).toBe(content.toString());
});
