import { expect, test } from 'vitest';
import { seededRandom } from '../../../test/support/seeded-random.ts';
import { ExpressionError, evaluate } from './evaluate.ts';
import { parseText } from './parse-template.ts';

test.each([
  ['', { value: '' }],
  ['a } }} { b', { value: 'a } }} { b' }],
  ['{{ a }}', { expr: 'a' }],
  [' {{a}}', { text: [' ', { expr: 'a' }] }],
  ['{{ a }}{{ b }}', { text: [{ expr: 'a' }, { expr: 'b' }] }],
  [`{{ {'a': {'b': 1}}}}`, { expr: `{'a': {'b': 1}}` }],
  [`it's {{ "}}'" }}`, { text: [`it's `, { expr: `"}}'"` }] }],
  [`{{ '''it's }}''' }}`, { expr: `'''it's }}'''` }],
  ['{"n":{{ n }}}', { text: ['{"n":', { expr: 'n' }, '}'] }],
])('parses %j', (text, template) => {
  expect(parseText(text)).toEqual(template);
});

test.each([
  ['a {{ b', /\{\{ is never closed/],
  [`{{ 'a }}`, /The quote ' is never closed/],
  ['{{ }}', /no expression/],
])('refuses %j', (text, words) => {
  expect(() => parseText(text)).toThrow(words);
});

test('maps literal text, and never an expression', () => {
  const upper = (text: string) => text.toUpperCase();
  expect(parseText(`a{{ 'b' }}c`, upper)).toEqual({ text: ['A', { expr: `'b'` }, 'C'] });
  expect(parseText('a', upper)).toEqual({ value: 'A' });
});

test('a generated template yields the text that it was built from', () => {
  const random = seededRandom(1);
  const noise = (pieces: string[]) => random.several(5, () => random.pick(pieces)).join('');
  const awkward = ['}', '}}', "'", '"', "'''", '\\', ' ', '\n', '${A}', '😀', '{ '];
  const spellings = [
    (text: string) => JSON.stringify(text),
    (text: string) => `'${text.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`,
    (text: string) => `"""${text.replace(/["\\]/g, '\\$&')}"""`,
    (text: string) => `{'}}': {'a': ${JSON.stringify(text)}}}['}}'].a`,
  ];
  for (let round = 0; round < 2000; round++) {
    const parts = random.several(4, () => [noise(awkward), noise([...awkward, '{{'])] as const);
    const source = parts.map(([text, value]) => `${text}{{${random.pick(spellings)(value)}}}`).join('');
    expect(evaluate(parseText(source), {}), source).toBe(parts.flat().join(''));
  }
});

test('any text is parsed without loss or refused with an ExpressionError', () => {
  const random = seededRandom(2);
  let withExpressions = 0;
  for (let round = 0; round < 5000; round++) {
    const source = random.several(10, () => random.pick(['{{', '}}', '{', '}', "'", '"', '\\', 'a'])).join('');
    let template: any;
    try {
      template = parseText(source);
    } catch (error) {
      expect(error, source).toBeInstanceOf(ExpressionError);
      continue;
    }
    if (!('value' in template)) withExpressions++;
    const parts = template.text ?? [template.value ?? template];
    expect(parts.map((part: any) => (part.expr ? `{{${part.expr}}}` : part)).join('')).toBe(source);
  }
  expect(withExpressions).toBeGreaterThan(100);
});
