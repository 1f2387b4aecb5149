import { expect, test } from 'vitest';
import { masker } from './secrets.ts';

test.each([
  ['KEYWORD', 'ai', 'referenced', false],
  ['MAX_TOKENS', '100', 'referenced', false],
  ['API_KEY', 'abc', 'referenced', true],
  ['apikey_2', 'abc', 'referenced', true],
  ['API_KEY', '1234567', 'ambient', false],
  ['KEYWORD', '12345678', 'ambient', true],
  ['TOPIC', '12345678', 'referenced', false],
  ['PIN', '12', 'listed', true],
])('%s=%s, %s, is masked: %s', (name, value, how, masked) => {
  const mask = masker(
    { [name]: value },
    how === 'referenced' ? { mark: { name } } : {},
    how === 'listed' ? [name] : [],
  );
  expect(mask(`<${value}>`)).toBe(masked ? '<***>' : `<${value}>`);
});
