import { expect, test } from 'vitest';
import { holdsText } from './holds-text.ts';

test.each([
  ['12.50', '12,50', true],
  ['1234.5', '$1,234.50', true],
  ['1234', '1.234', true],
  ['1234567.8', "1'234'567.80", true],
  ['5', '5.00 €', true],
  ['-5', '−5,00', true],
  ['5551234567', '(555) 123-4567', true],
  ['+15551234567', '+1 555 123 4567', true],
  ['31012026', '31.01.2026', true],
  ['de89370400', 'DE89 3704 00', true],
  ['12.50', '1250', false],
  ['12,50', '1.250', false],
  ['12.50 EUR', '1250 EUR', false],
  ['12.50', '12:50', false],
  ['1234', '12.34', false],
  ['-5', '5', false],
  ['5', '-5', false],
  ['-5', '(5)', false],
  ['.5', '5', false],
  ['007', '7', false],
])('an input that was given %s and shows %s holds it: %s', (text, held, holds) => {
  expect(holdsText({ kind: 'input', text: held }, text)).toBe(holds);
});
