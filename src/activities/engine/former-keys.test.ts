import { expect, test } from 'vitest';
import { formerKeys, mayBeFormer } from './former-keys.ts';

test.each([
  ['post 1234567890123456789', ['post 1234567890123456800']],
  ['08989', ['8989']],
  ['+4930123456', ['4930123456']],
  ['Båt', ['B\ufffdt']],
  ['it’s', ['it\x92s', 'it\ufffds']],
  ['1.10', []],
  ['2024-03-01', []],
  ['Привет', []],
])('0.1.0 may have stored %s as %j', (key, former) => expect(formerKeys(key)).toEqual(former));

test.each<[string, object, boolean]>([
  ['8989', { hold: {} }, true],
  ['8989', { hold: { isExact: true } }, false],
  ['8989', {}, false],
  ['1234567890123456800', {}, true],
  ['1234567890123456800', { isExact: true }, false],
  ['B\ufffdt', { state: 'free' }, false],
])('the entry %s with %j stands for another key: %s', (key, fields, expected) => {
  expect(mayBeFormer({ ref: { key }, state: 'done', ...fields } as any)).toBe(expected);
});
