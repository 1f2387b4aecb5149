import { expect, test } from 'vitest';
import { wholeJson } from '../activities/llm/structured-answer.ts';
import { jsonOrNull } from '../activities/value-text.ts';
import { parseJson } from '../cli/parse-values.ts';

const written = String.raw`[{"id": 1890123456789012345}, -9007199254740993, 9007199254740991, 0.12345678901234567, "\\", "\" 1890123456789012345"]`;

test.each([
  ["a reply, a file or a program's output", jsonOrNull],
  ["a model's answer", wholeJson],
  ['an argument', (text: string) => parseJson(text, '--config')],
])('in %s, a long id keeps every digit and nothing else changes', (_, parse) => {
  expect(parse(written)).toEqual([{ id: '1890123456789012345' }, '-9007199254740993', ...JSON.parse(written).slice(2)]);
});

test('a long number makes no JSON of what is none', () => {
  expect(jsonOrNull('{1890123456789012345: 1}')).toBeNull();
});
