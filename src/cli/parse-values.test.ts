import { expect, test } from 'vitest';
import { jsonOrText, parseAnswer, parseConfig } from './parse-values.ts';

test('a setting is JSON unless its default is a string', () => {
  const defaults = { max: 1, site: { version: '1.0', tags: ['a'] } };
  const settings = ['max=2', 'site.version=1.10', 'site.tags=["b"]', 'note=a=b\nc', 'flag=true'];
  expect(parseConfig(undefined, settings, defaults)).toEqual({
    max: 2,
    site: { version: '1.10', tags: ['b'] },
    note: 'a=b\nc',
    flag: true,
  });
});

test('settings merge over --config', () => {
  expect(parseConfig('{"a": {"b": 1, "c": 2}}', ['a.b=3'], {})).toEqual({ a: { b: 3, c: 2 } });
});

test.each([
  ['{max: 2}', [], '--config is not JSON'],
  ['[1]', [], 'must be a JSON object'],
  [undefined, ['max'], 'must be NAME=VALUE'],
  [undefined, ['a..b=1'], 'must be NAME=VALUE'],
  [undefined, ['tags.0=x'], 'reaches into a list'],
])('%s %j is refused', (json, settings, message) => {
  expect(() => parseConfig(json, settings, { tags: [] })).toThrow(message);
});

test('a number too long to hold stays text', () => {
  expect(jsonOrText('1893456789012345678')).toBe('1893456789012345678');
  expect(jsonOrText('1e999')).toBe('1e999');
});

test('an answer is text where the schema wants text', () => {
  expect(parseAnswer('42', { type: 'string' })).toBe('42');
  expect(parseAnswer('"blue"', { type: 'string' })).toBe('blue');
  expect(parseAnswer('1', { enum: ['1', '2'] })).toBe('1');
  expect(parseAnswer('42', { type: 'number' })).toBe(42);
});
