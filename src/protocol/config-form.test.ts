import { expect, test } from 'vitest';
import { readConfigForm } from './config-form.ts';

const defaults = { max: 5, on: true, tag: 'a', any: null, list: ['${A}'], headers: { a: '${TOKEN}', b: 1, c: 2 } };
const read = (typed: Record<string, string>) => readConfigForm(typed, defaults);

test('values arrive as the command line takes them', () => {
  const typed = { max: '1900000000000000035', on: 'False', tag: '1.10', any: '1.10' };
  expect(read(typed)).toEqual({ config: { ...typed, on: false }, unset: [], problems: {} });
});

test('of a map only the changes are sent, so its variables stay variables and a deleted key stays deleted', () => {
  const changes = read({ headers: '{"a": "${TOKEN}", "b": 7}', max: '5' });
  expect(changes).toEqual({ config: { headers: { b: 7 } }, unset: [['headers', 'c']], problems: {} });
});

test.each([
  ['max', '', 'It must be a number.'],
  ['max', '1,5', 'It must be a number.'],
  ['on', 'no', 'true or false'],
  ['headers', '{"a": ', 'a JSON map'],
  ['headers', '{"b": "x"}', '"b" must be a number.'],
  ['list', '["${A}", "b"]', '${A} is filled in only in the definition'],
])('%s as "%s" is a problem', (name, text, problem) => {
  expect(read({ [name]: text })).toMatchObject({ config: {}, problems: { [name]: expect.stringContaining(problem) } });
});
