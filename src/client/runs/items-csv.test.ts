import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { itemsCsv } from './items-csv.ts';

const cellFor = (text: string, delimiter = ',') => {
  const csv = itemsCsv([{ label: 'rows[0]', name: '', status: 'done', text, receipts: [] }], delimiter);
  expect(csv.startsWith('\ufefflabel')).toBe(true);
  return Papa.parse<string[]>(csv, { delimiter, newline: '\r\n' }).data[1]?.[4];
};

test.each([
  '=1+1',
  ' @SUM(A1)',
  '+49 30 1234',
  '-x',
  '1900000000000000035',
  '-1900000000000000035',
  '007',
  '1.10',
  '1e5',
  '1-2',
])('a spreadsheet can neither work out nor rewrite %s', (text) => expect(cellFor(text)).toBe(`'${text}`));

test.each(['42', '-1.5', 'Zoë said "a; b, c"\nand left 🙂', '2026-01-02'])('%s stays as it is', (text) => {
  expect([cellFor(text), cellFor(text, ';')]).toEqual([text, text]);
});
