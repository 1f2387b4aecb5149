import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../test/support/seeded-random.ts';
import { envMark } from '../env-refs.ts';
import { ExpressionError, evaluate } from './evaluate.ts';
import { parseText } from './parse-template.ts';

const mark = envMark('API_KEY', '0123456789ab');
const scope = {
  config: { max: 3, none: null, empty: '', key: mark },
  steps: { a: { json: { items: ['x', 'y', 'z'] } }, skipped: null },
  rows: [
    { id: 'a', votes: 2 },
    { id: 'b', votes: null },
    { id: 'c', votes: 1 },
    { id: 'd', votes: 2 },
  ],
  family: '👨‍👩‍👧',
  outside: '{{ config.max }} ${HOME} $&',
};
const run = (expr: string) => evaluate({ expr }, scope);

function yields(cases: [string, unknown][]) {
  test.each(cases)('%s is %j', (expr, expected) => expect(run(expr)).toEqual(expected));
}

function fails(cases: [string, string][]) {
  test.each(cases)('%s fails', (expr, words) => {
    expect(() => run(expr)).toThrow(ExpressionError);
    expect(() => run(expr)).toThrow(words);
  });
}

describe('numbers', () => {
  yields([
    ['[config.max + 1, 100 * 0.9, (90 - 100) / 100, 7 / 2, 7.5 % 2, 5u, -0]', [4, 90, -0.1, 3.5, 1.5, 5, 0]],
    ['steps.a.json.items[size(rows) / 2.0]', 'z'],
    ['1 == 1.0 && 2 in [1, 2.0]', true],
    [
      '[round(2.5), round(-2.5), round(1.005, 2), round(1250, -2), floor(-1.5), ceil(-0.5)]',
      [3, -3, 1.01, 1300, -2, 0],
    ],
    [`[min(3, 1.5), max([1, null, 4]), max([]), max('a', 'b'), [1, 2].sum(), abs(-1)]`, [1.5, 4, null, 'b', 3, 1]],
    [
      `[int('42'), int(-2.9), double(' 1e3 '), string(1.0), bool('true'), type(rows)]`,
      [42, -2, 1000, '1', true, 'list'],
    ],
  ]);
  fails([
    ['1 / 0', 'divide by zero'],
    ['1e308 * 10', 'too large'],
    [`double('')`, 'as a number'],
    [`int('1234567890123456789')`, 'Keep long ids as text'],
    [`(1 + 2) * 'a'`, `In (1 + 2) * 'a': Cannot use *`],
    [`'2' > 1`, 'Cannot compare the text "2" with the number 1'],
  ]);
});

describe('null and missing values', () => {
  yields([
    ['[rows == null, 1 != null, config.none == null, null < 1, null >= 1]', [false, true, true, false, false]],
    ['[config.?other.orValue(1), config.?none.orValue(2), steps.skipped.?a.b.orValue(3)]', [1, 2, 3]],
    ['[[][?0].orValue(1), config.none[?0].orValue(2), rows[?0].id, config.?other]', [1, 2, 'a', null]],
    ['config.?empty.orValue(1 / 0)', ''],
    ['[has(config.empty), has(config.none), has(config.a.b), has(rows[9])]', [true, false, false, false]],
    ['steps.skipped != null && steps.skipped.ok', false],
    [`config.max > 5 ? 'many' : [1, 'a', {'b': null}]`, [1, 'a', { b: null }]],
    [
      `[has(config.constructor), '__proto__' in config, config[?'__proto__'], rows.?length]`,
      [false, false, null, null],
    ],
    [`{'__proto__': {'a': 1}}.keys() + merge({}, fromJson('{"__proto__": 1}')).values()`, ['__proto__', 1]],
  ]);
  fails([
    ['steps.a.json.itmes', 'steps.a.json has no "itmes". Did you mean "items"?'],
    ['config.constructor', 'config has no "constructor". It has max, none, empty, key.'],
    ['steps.skipped.json', 'steps.skipped is null, so it has no "json". To allow for that, write .?json.'],
    ['rows[4]', 'rows has no [4]: its size is 4.'],
    ['rows.length', 'Write size(rows).'],
    ['toString', 'Unknown name "toString"'],
    ['config.max && true', 'config.max must be true or false, but it is the number 3.'],
    ['config.none.trim()', 'text.trim() needs text, not null.'],
  ]);
});

describe('lists and maps', () => {
  yields([
    ['rows.filter(r, r.votes >= 2).map(r, r.id)', ['a', 'd']],
    ['rows.map(r, r.votes == 1, r.id)', ['c']],
    [`[1, '1', 'a', null, [2]].filter(x, x in [1.0, 'a', null, [2]])`, [1, 'a', null, [2]]],
    ['[range(100000)].map(ids, ids.filter(id, string(id) in ids).size())', [0]],
    [
      '[rows.exists(r, r.votes == 1), rows.all(r, has(r.votes)), rows.exists_one(r, r.votes == 2)]',
      [true, false, false],
    ],
    ['[1, 2].map(x, [10].map(y, x + y) + [5].map(x, x) + [x]).flatten()', [11, 5, 1, 12, 5, 2]],
    ['rows.sortBy(r, r.votes).map(r, r.id).join()', 'cadb'],
    [`rows.uniqueBy(r, r.votes).map(r, r.id).reverse().join('-')`, 'c-b-a'],
    [`[1, '1', 1.0, {'a': 1, 'b': 2}, {'b': 2, 'a': 1}].distinct().size()`, 3],
    ['[range(4).take(2), range(4).slice(-2), range(4).slice(1, 2), [10, 9].sort()]', [[0, 1], [2, 3], [1], [9, 10]]],
    [`[[].first(), [1, 2].last(), [[1], [2]].indexOf([2]), [1].contains(2)]`, [null, 2, 1, false]],
    [`{'a': 1, 'b': [2]} == {'b': [2], 'a': 1}`, true],
    [`merge({'a': {'b': 1}}, null, {'a': {'c': 2}})`, { a: { b: 1, c: 2 } }],
    [`{'a': 1}.map(key, key)`, ['a']],
    [`fromJson(toJson(rows)) == rows`, true],
  ]);
  fails([
    [`[1, 'a'].sort()`, 'Cannot compare'],
    ['config.none.map(x, x)', 'config.none must be a list or a map'],
    [`fromJson('{')`, 'as JSON'],
    ['range(1e9)', 'at most'],
    ['[range(2000)].map(all, all.map(a, all.exists(b, false)))', 'more than 2,000,000 operations'],
  ]);
});

describe('text', () => {
  yields([
    [`[' a '.trim(), 'ÉA'.lowerAscii(), 'éa'.upperAscii(), 'É'.lower()]`, ['a', 'Éa', 'éA', 'é']],
    [`'a,b,c'.split(',') + 'a,b,c'.split(',', 2) + '😀a'.split('')`, ['a', 'b', 'c', 'a', 'b,c', '😀', 'a']],
    [`[size('😀ab'), '😀aba'.indexOf('a'), '😀aba'.indexOf('a', 2), '😀aba'.lastIndexOf('a')]`, [3, 1, 3, 3]],
    [`['😀ab'.substring(1), '😀ab'.substring(0, 99), 'ab😀'.slice(-1), '😀b'.charAt(1)]`, ['ab', '😀ab', '😀', 'b']],
    [
      `['ab'.contains('b'), 'ab'.startsWith('b'), 'ab'.endsWith('b'), 'AB'.matches('(?i)b')]`,
      [true, false, true, true],
    ],
    [`'a.b.c'.replace('.', '$&')`, 'a$&b$&c'],
    [`['/12'.capture(r'/(\\d+)'), '/12'.capture(r'\\d+'), 'a'.capture('b')]`, ['12', '12', null]],
    [`(range(5000).map(i, 'a').join() + '!').matches('^(a+)+$')`, false],
    [`['abcde'.truncate(5, '...'), 'abcdef'.truncate(5, '...'), 'abc'.truncate(2, '...')]`, ['abcde', 'ab...', 'ab']],
    [`[(family + family).truncate(9, '…'), family.truncate(4), 'e\\u0301x'.truncate(1)]`, ['👨‍👩‍👧…', '', '']],
    [`(family + ' 日本 https://example.com/a').weightedLength()`, 31],
    [`'Node.js, llama.cpp, example.com/a and https://example.org.'.links()`, ['example.com/a', 'https://example.org']],
    [`'日本語です'.truncateWeighted(7, '...')`, '日本...'],
    [`urlEncode("a b&c/é'")`, 'a%20b%26c%2F%C3%A9%27'],
    ['outside.trim()', scope.outside],
  ]);
});

describe('JSON and HTML', () => {
  yields([
    [`fromJson('[1850000000000000001, 1e999, 1.5]')`, ['1850000000000000001', '1e999', 1.5]],
    [`htmlEscape('<a b="c">&amp;\\'')`, '&lt;a b=&quot;c&quot;&gt;&amp;amp;&#39;'],
    [
      `htmlText('<style>p{}</style><h1>A &amp;\\n B</h1>x<b>y</b> <br> z<ul><li>1<li>2</ul><pre>a\\n b</pre>')`,
      'A & B\n\nxy\nz\n\n1\n2\n\na\n b',
    ],
    [`htmlText('<tr><td>1 < 2</td><td>it&rsquo;s</td></tr><!-- no -->')`, '1 < 2 it’s'],
  ]);
});

describe('dates', () => {
  yields([
    [`formatDate('2025-03-01T01:02:03.004+02:00', 'YYYY-MM-DDTHH:mm:ss.SSSZ')`, '2025-02-28T23:02:03.004Z'],
    [`formatDate('2025-03-01 09:00', 'dddd, D MMMM [at] H:mm')`, 'Saturday, 1 March at 9:00'],
    [`[formatDate(0, 'yyyy-MM-dd'), formatDate('Thu, 01 Jan 1970 00:01:00 GMT', 'X')]`, ['1970-01-01', '60']],
    [`addDate('2025-03-01', -1, 'days')`, '2025-02-28T00:00:00.000Z'],
    [`addDate('2024-01-31T05:00:00Z', 1, 'month')`, '2024-02-29T05:00:00.000Z'],
    [`addDate('2024-02-29', 1, 'year')`, '2025-02-28T00:00:00.000Z'],
  ]);
  fails([
    [`formatDate('March 1, 2025', 'YYYY')`, 'as a date'],
    [`formatDate('2025-02-30', 'YYYY')`, 'as a date'],
    [`formatDate(0, '%Y')`, 'YYYY-MM-DD'],
    [`addDate(0, 1, 'fortnight')`, 'Unknown unit'],
  ]);
});

describe('text that holds ${NAME}', () => {
  yields([
    [`'Bearer ' + config.key`, `Bearer ${mark}`],
    [`[config.key, 'a'].join('/')`, `${mark}/a`],
    [`'key=K'.replace('K', config.key)`, `key=${mark}`],
    ['config.key != null', true],
  ]);
  fails(
    ['urlEncode(config.key)', 'config.key.truncate(5)', 'size(config.key)', `config.key == ''`, 'toJson(config)']
      .concat(`'a' in [config.key]`, `['a'].all(x, x in [config.key])`, 'int(config.key)', 'config[config.key]')
      .map((expr) => [expr, '${API_KEY}, which is only filled in inside the step']),
  );
});

describe('a template', () => {
  test('writes values into text, and never reads them as templates', () => {
    const template = parseText(`{{ config.none }}|{{ rows[0] }}|{{ 1.5 > 1 }}|{{ outside }}|{{ '{{' }}`);
    expect(evaluate(template, scope)).toBe(`|{"id":"a","votes":2}|true|${scope.outside}|{{`);
  });

  test('evaluates `use` only when `when` is true, which must be a boolean', () => {
    const guarded = (when: string, use: string) => ({ when: { expr: when }, use: { expr: use }, otherwise: 'no' });
    const template = { map: { a: { list: [guarded('true', '1'), guarded('false', '1 / 0')] } } };
    expect(evaluate(template, scope)).toEqual({ a: [1, 'no'] });
    expect(() => evaluate(guarded('config.none', '1'), scope)).toThrow('must be true or false, but it is null');
  });

  test('touches only what it names, and copies nothing', () => {
    const untouchable = {
      rows: scope.rows,
      get other(): never {
        throw new Error('Read');
      },
    };
    expect(evaluate({ expr: 'steps.rows' }, { steps: untouchable })).toBe(scope.rows);
  });
});

test('any call yields JSON or an ExpressionError', () => {
  const random = seededRandom(1);
  const values = [
    'null',
    'true',
    '0',
    '-1',
    '2',
    '0.5',
    '1e308',
    `''`,
    `'('`,
    `'day'`,
    'family',
    '[]',
    'rows',
    'steps',
  ];
  const names = `size contains indexOf lastIndexOf slice reverse take first last flatten sort distinct join range keys
    values merge min max sum round floor ceil abs string int double bool type toJson fromJson htmlEscape htmlText formatDate addDate trim
    substring charAt split replace matches capture truncate weightedLength truncateWeighted urlEncode has orValue`;
  let results = 0;
  for (let round = 0; round < 20_000; round++) {
    const expr = `${random.pick(names.split(/\s+/))}(${[random.pick(values), ...random.several(2, () => random.pick(values))]})`;
    let result: unknown;
    try {
      result = run(expr);
    } catch (error) {
      if (error instanceof ExpressionError) continue;
      throw new Error(expr, { cause: error });
    }
    expect(JSON.parse(JSON.stringify(result)), expr).toStrictEqual(result);
    results++;
  }
  expect(results).toBeGreaterThan(1000);
});

test('double() does not round a long id', () => {
  expect(() => evaluate({ expr: "double('1234567890123456789')" }, {})).toThrow('Keep long ids as text');
});
