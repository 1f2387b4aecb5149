import { expect, test } from 'vitest';
import { answerValue, jsonOrText, settingValue } from './typed-values.ts';

test('a number too long to hold stays text', () => {
  expect(jsonOrText('1893456789012345678')).toBe('1893456789012345678');
  expect(jsonOrText('{"id": 1893456789012345678}')).toEqual({ id: '1893456789012345678' });
  expect(settingValue('1893456789012345678', 0)).toBe('1893456789012345678');
  expect(jsonOrText('1e999')).toBe('1e999');
});

test('an answer is text where the schema wants text', () => {
  expect(answerValue('42', { schema: { type: 'string' } })).toBe('42');
  expect(answerValue('"blue"', { schema: { type: 'string' } })).toBe('blue');
  expect(answerValue('1', { schema: { enum: ['1', '2'] } })).toBe('1');
  expect(answerValue('42', { schema: { type: 'number' } })).toBe(42);
  expect(answerValue('42', {})).toBe(42);
});

test("the response to a Flow's dialog is text", () => {
  expect(answerValue('1.10', { details: { flowStep: 'dialog' } })).toBe('1.10');
  expect(answerValue('true', { details: { flowStep: 'logic' }, schema: { type: 'boolean' } })).toBe(true);
});

test('a number that would not read back as typed stays text, unless a number is wanted', () => {
  expect(['1.10', '12345e3', '1.5'].map((text) => jsonOrText(text))).toEqual(['1.10', '12345e3', 1.5]);
  expect([settingValue('0.50', 1), answerValue('0.50', { schema: { type: 'number' } })]).toEqual([0.5, 0.5]);
});
