import { expect, test } from 'vitest';
import { compileAnswerCheck } from './structured-answer.ts';

test('a long id fits "integer" and keeps its digits, while a text does not fit', async () => {
  const check = await compileAnswerCheck({ properties: { id: { type: 'integer' } } });
  expect(check('Here: {"id": 1234567890123456789}')).toEqual({ json: { id: '1234567890123456789' } });
  expect(check('{"id": "1234567890123456789"}')).toEqual({ problems: ['/id must be integer'] });
});
