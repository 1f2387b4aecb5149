import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { faultsInWords, schemaInWords } from './schema-words.ts';

const PERSON = {
  type: 'object',
  properties: { name: { type: 'string' }, age: { type: 'integer' } },
  required: ['name'],
};

test.each([
  [{ type: 'integer', minimum: 0, maximum: 9 }, 'a whole number from 0 to 9'],
  [{ type: ['number', 'null'], exclusiveMinimum: 0 }, 'a number above 0 or null'],
  [{ type: 'string', maxLength: 280 }, 'text of at most 280 characters'],
  [{ enum: ['red', 'blue'] }, '"red" or "blue"'],
  [{ type: 'array', minItems: 1, items: { type: 'boolean' } }, 'a JSON list of at least 1 item (each true or false)'],
  [PERSON, 'a JSON object with "name" (text) and "age" (a whole number, if you like)'],
])('%j in words', (schema, words) => expect(schemaInWords(schema)).toBe(words));

test.each([
  [PERSON, { age: 'old' }, ['"name" is missing.', '"age" is wrong.']],
  [{ type: 'integer' }, 'many', []],
  [{ type: 'integer' }, '1900000000000000035', ['It has too many digits to be kept exactly as a number.']],
  [{ uniqueItems: true }, [1, 1], [expect.stringContaining('duplicate')]],
])('the faults against %j of %j', (schema, answer, sentences) => {
  const ajv = new Ajv2020({ allErrors: true, strict: false });
  ajv.validate(schema, answer);
  expect(faultsInWords(ajv.errors!, answer)).toEqual(sentences);
});
