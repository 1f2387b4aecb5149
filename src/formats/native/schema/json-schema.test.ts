import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { definitionJsonSchema } from './json-schema.ts';

const read = (path) => parse(readFileSync(new URL(`../../../../${path}`, import.meta.url), 'utf8'));
const published = read('schema/definition.schema.json');
const accepts = new Ajv({ strict: false }).compile(published);

test('the published schema is current (else run `npx tsx schema/generate.ts`)', () => {
  expect(published).toEqual(definitionJsonSchema());
});

test('it accepts the examples and a LocoAgent definition', () => {
  expect(accepts(read('test/examples/announce.yaml'))).toBe(true);
  expect(accepts(read('test/examples/digest.json'))).toBe(true);
  expect(accepts({ id: 'old', executor: 'executors/old.ts', schedule: 'now and then', note: 1 })).toBe(true);
});

test('it refuses faults in nested steps and actions', () => {
  expect(accepts({ steps: [{ each: [1], steps: [{ http: { ur: 'x' } }] }] })).toBe(false);
  expect(accepts({ steps: [{ browser: [{ clik: 'a' }] }] })).toBe(false);
});
