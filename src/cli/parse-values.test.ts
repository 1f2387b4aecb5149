import { expect, test } from 'vitest';
import { parseConfig } from './parse-values.ts';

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
