import { expect, test } from 'vitest';
import { evaluate } from '../../plan/expressions/evaluate.ts';
import { parseText } from '../../plan/expressions/parse-template.ts';
import { EnvMarks } from '../env-marks.ts';
import { joinQuoted, quoteConfig, quoteText } from './quote.ts';

/** Every text of up to five of the characters that mean something in a definition. */
const texts = [1, 2, 3, 4, 5].reduce(
  (all) => ['', ...all.flatMap((text) => [...'${}A'].map((next) => text + next))],
  [''],
);

function read(written) {
  const marks = new EnvMarks();
  const value = evaluate(
    parseText(written, (literal) => marks.mark(literal)),
    { row: 'x' },
  );
  return [value, Object.values(marks.refs)];
}

test('a quoted text reads back as it was', () => {
  for (const text of texts) {
    expect(read(quoteText(text))).toEqual([text, []]);
    expect(new EnvMarks().mark(quoteConfig(text))).toBe(text);
  }
});

test('no text changes the expression or the variable beside it', () => {
  for (const text of texts) {
    expect(read(joinQuoted([text, { written: '{{ row }}' }, text]))).toEqual([`${text}x${text}`, []]);
    expect(read(joinQuoted([text, { written: '${KEY}' }, text]))[1]).toEqual([{ name: 'KEY' }]);
  }
});
