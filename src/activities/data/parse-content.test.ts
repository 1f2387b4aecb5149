import { expect, test } from 'vitest';
import { isQuickToParse } from './parse-content.ts';

const header = (width: number) => Array.from({ length: width }, (_, column) => `c${column}`).join(',');

test.each([
  [
    'a spreadsheet of 5,000 rows',
    true,
    'table',
    `id,text\r\n${'row-1,A line of some length about it\r\n'.repeat(5000)}`,
  ],
  ['a table of 2 MB', false, 'table', `id,text\n${`1,${'x'.repeat(1000)}\n`.repeat(2000)}`],
  [
    'a small file whose short rows fill out to ten million cells',
    false,
    'table',
    `${header(2000)}\n${'a\n'.repeat(5000)}`,
  ],
  [
    'such a file with a delimiter of its own',
    false,
    'table',
    `sep=:\n${header(2000).replaceAll(',', ':')}\n${'a\n'.repeat(5000)}`,
  ],
  ['YAML of 200 kB', false, 'yaml', '- a\n'.repeat(50_000)],
  ['a small workbook', false, 'table', 'PK\x03\x04'],
] as const)("%s is parsed on the worker's own thread: %s", (_, isQuick, parse, text) => {
  expect(isQuickToParse({ bytes: Buffer.from(text) }, { parse })).toBe(isQuick);
});
