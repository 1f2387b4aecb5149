import { expect, test } from 'vitest';
import { checkExpression } from './check-expression.ts';

const check = (source: string) =>
  checkExpression(source, { names: ['config', 'steps', 'index'], fields: { steps: ['feed', 'my-step'] } });

test.each([
  `steps.feed.json.filter(p, p.votes > config.min).map(p, p.tags.map(t, [p, t, index]))`,
  `steps['my-step'].?a[?0].orValue(config.anything)`,
  `has(steps.feed.a) ? {'a': -1} : !true`,
  `config.list.map(steps, steps.other)`,
  `config.list.sortBy(x, x.a).uniqueBy(x, x.b).take(3)`,
])('accepts %s', (source) => {
  expect(check(source)).toEqual([]);
});

test.each([
  ['confg.a', 'Unknown name "confg". Did you mean "config"?'],
  ['steps.fede.json', 'steps has no "fede". Did you mean "feed"?'],
  [`steps['mystep']`, 'Did you mean "my-step"?'],
  ['steps.my-step', 'steps has no "my"'],
  ['has(steps.?constructor)', 'It has feed, my-step.'],
  ['config.a.filtr(x, x > 1)', 'Unknown function "filtr". Did you mean "filter"?'],
  ['len(config.a)', 'Did you mean "size"?'],
  ['now()', 'run.startedAt'],
  ['config.a.map(x, x) + [x]', 'Unknown name "x"'],
  ['config.a.truncate()', 'Write text.truncate(n, suffix?).'],
  ['config.a.sortBy(1, 2)', 'Write list.sortBy(x, key).'],
  [`config.a.matches('(?=a)')`, 'is not valid'],
  [`config.a.matches('\\d')`, 'raw string'],
  ['{a: 1}', 'needs quotes'],
  ['config.a +', 'Bad syntax in {{ config.a + }}, at its end'],
  ['config.a = 1', 'Compare with =='],
  ['config.a.map(x => x.b)', 'list.map(x, x.title)'],
  [`config.a.join('\n')`, 'YAML or JSON is \\\\n'],
  ['config.a ?? 1', 'orValue'],
  ['config?.a', 'a.?b'],
  ['config.a and true', '&&'],
  ['${HOME}', 'outside the braces'],
  ['1234567890123456789', 'too large'],
  [`b'a'`, 'no bytes'],
])('reports %s', (source, words) => {
  expect(check(source)[0]).toContain(words);
});

test('reports every problem, each once', () => {
  expect(check('a + a + steps.b')).toHaveLength(2);
});
