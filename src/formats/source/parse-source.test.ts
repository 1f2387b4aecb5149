import { expect, test } from 'vitest';
import { parseSource } from './parse-source.ts';

test('JSON may have comments and trailing commas, and keeps its positions', () => {
  const source = parseSource('a.json', '{\r\n  // note\r\n  "a": [1,\r\n {"b": 2},],\r\n}');
  expect(source.value).toEqual({ a: [1, { b: 2 }] });
  expect(source.locate(['a', 1, 'b'])).toEqual({ line: 4, column: 3 });
  expect(source.locate(['a', 'absent'])).toEqual({ line: 3, column: 3 });
});

test('YAML anchors and merge keys work', () => {
  const { value } = parseSource('a.yml', 'a: &base {x: 1}\nb: {<<: *base, y: no}');
  expect(value).toEqual({ a: { x: 1 }, b: { x: 1, y: 'no' } });
});

test.each([
  ['a.json', '{"a": {"b": 1},\n"a": {"b": 2}}'],
  ['a.yaml', 'a: {b: 1}\na: {b: 2}'],
])('a repeated key in %s is reported once', (file, text) => {
  expect(parseSource(file, text).repeatedKeys).toMatchObject([
    { line: 2, message: 'The key "a" is already set on line 1.' },
  ]);
});

test.each([
  ['a.json', '{"a": 1\n"b": 2}', 2, /comma is missing/],
  ['a.json', '{"a": "C:\\data"}', 1, /stray backslash/],
  ['a.json', '['.repeat(100_000), 1, /cannot be read/],
  ['a.yaml', 'a: 1\ntext: {{ item }}', 2, /Put an expression in quotes/],
  ['a.yaml', 'a:\n\tb: 1', 2, /Indent with spaces/],
  ['a.yaml', 'a: 1\n---\na: 2', 2, /second document/],
  ['a.yaml', 'text: !big news', 1, /starts with !/],
  ['a.yaml', 'a: &a [*a]', 1, /holds itself/],
  ['a.json', '```json\n{}\n```', 1, /Remove the ```/],
  ['a.yaml', 'a: 1\rb:\u00a02\rc: 3', 2, /no-break space/],
  ['a.yaml', 'a: .inf', 1, /not a finite number/],
])('faulty text %# is explained', (file, text, line, expected) => {
  const { problems } = parseSource(file, text);
  expect(problems).toMatchObject([{ file, line }]);
  expect(`${problems[0].message} ${problems[0].hint}`).toMatch(expected);
});

test.each([
  ['a.json', '{"id": 1890123456789012345, "n": 1e21}', { id: '1890123456789012345', n: 1e21 }],
  [
    'a.yaml',
    '1890123456789012345: [0x52908400098527886E0F7030, 7]',
    { '1890123456789012345': ['0x52908400098527886E0F7030', 7] },
  ],
])('a long id in %s keeps every digit', (file, text, value) => {
  expect(parseSource(file, text)).toMatchObject({ value, problems: [] });
});

test.each([
  ['[08989, +4930123456, 12345e3, 0e12, 1e999, 0x1F]', ['08989', '+4930123456', '12345e3', '0e12', '1e999', '0x1F']],
  ['[1.1, 1.9, 1.10]', [1.1, 1.9, '1.10']],
  [
    '{version: 2.0, env: {V: 1.10}, 01067: a, 1.10: b}',
    { version: '2.0', env: { V: '1.10' }, '01067': 'a', '1.10': 'b' },
  ],
  [
    '{temperature: 1.0, usd: 0.50, maxTokens: 1e4, n: !!float 1.0, m: -2.5}',
    { temperature: 1, usd: 0.5, maxTokens: 1e4, n: 1, m: -2.5 },
  ],
])('in YAML, %s is what was meant', (text, value) => {
  expect(parseSource('a.yaml', text)).toMatchObject({ value, problems: [] });
});

test('a YAML number that may have been meant as text is warned of', () => {
  expect(parseSource('a.yaml', 'a: [9.95, 9.90]')).toMatchObject({
    value: { a: [9.95, 9.9] },
    problems: [{ severity: 'warning', message: 'YAML reads 9.90 as the number 9.9.' }],
  });
});
