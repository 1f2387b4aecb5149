import { describe, expect, test } from 'vitest';
import { evaluate } from '../plan/expressions/evaluate.ts';
import { compilePlan } from './compile-plan.ts';
import { formatProblem } from './problem.ts';
import { readDefinition } from './read-definition.ts';
import { parseSource } from './source/parse-source.ts';

function compile(text, others = {}, purpose: any = 'run'): any {
  const read = (id, yaml) => readDefinition(parseSource(`${id}.yaml`, yaml));
  return compilePlan(read('main', text), {
    purpose,
    findDefinition: (id) => others[id] && read(id, others[id]),
    definitionIds: () => Object.keys(others),
    readConfig: () => undefined,
    checkScript: () => undefined,
    checkPlatform: () => undefined,
  });
}

const withSteps = (steps) => `platform: x\nconfig: {max: 1}\nsteps: [${steps}]`;
const told = (text, others?) => compile(text, others).problems.map(formatProblem);
const nodeOf = (step) => compile(withSteps(step)).plan.nodes.at(-1);
const checked = (steps) => `{exec: [a], once: {check: {steps: [${steps}], found: true}}}`;
const absentIf = (test, http = '{url: u}') =>
  `{exec: [a], once: {check: {steps: [{id: a, http: ${http}}], found: false, absent: "{{ steps.a.status ${test} }}"}}}`;
const deduped = (steps) => `{each: [1], dedup: {store: s, key: "{{ item }}"}, steps: [${steps}]}`;

describe('problems', () => {
  test.each([
    ['{http: {url: u, heders: {}}}', /error: Unknown key "heders" in "http"\.\n.*"headers"/],
    ['{http: {url: u}, method: GET}', /Move it inside "http"/],
    ['{http: {url: u, once: true}}', /Move it out, beside "http"/],
    ['{exec: [a], once: true, check: {}}', /Move it inside "once"/],
    ['{http: {}}', /"http.url" is missing from this http step/],
    ['{htp: {url: u}}', /Did you mean "http"/],
    ['{exec: [a], shell: b}', /several kinds: "exec" and "shell"/],
    ['{exec: echo hi}', /must be a list.*\n.*use `shell`/],
    ['{agent: {prompt: p, maxTurn: 3}}', /maxTurns/],
    ['null', /Each step must be a map/],
    ['{write: {path: p, text: t, json: 1}}', /has "text" and "json"/],
    ['{wait: 5 minutes}', /must be a duration/],
    ['{exec: [a], once: {key: k}}, {exec: [b], once: {key: k}}', /error: .*same "once" key as "exec-1"/],
    ['{exec: [a], once: {store: s, key: k}}, {exec: [b], once: {store: s, key: k}}', /warning: .*same "once" key/],
    ['{wait: 5}', /warning: A bare 5 means 5 milliseconds/],
    ['{each: [1], dedup: {store: s, key: item}, steps: []}', /error: This key is the same for every item/],
    ['{each: [1], dedup: {store: s, key: "{{ config.max }}"}, steps: []}', /error: This key is the same/],
    ['{each: [1], dedup: {store: s, key: "{{ item }}", remember: 30}, steps: []}', /error: A bare 30/],
    ['{exec: [a], rate: {name: n, max: 1, per: 60}}', /error: A bare 60/],
    ['{set: {}, if: config.max}', /goes in braces/],
    ['{set: {}, if: "{{ true }} && {{ false }}"}', /yields text/],
    ['{id: my-step, set: {}}', /"id" must be a name/],
    ['{id: in, set: {}}', /reserved word/],
    ['{id: a, set: {}}, {each: [1], steps: [{id: a, set: {}}]}', /The id "a" is also used/],
    ['{each: [1], as: config, steps: []}', /already has a meaning/],
    ['{return: "{{ confg.max }}"}', /error: .*confg.*config/],
    ['{return: "{{ config.mx }}"}', /warning: .*mx/],
    ['{return: "{{ 1 + "}', /never closed/],
    ['{return: "{{ run.status }}"}', /error: .*status/],
    ['{each: [1], steps: [{id: a, set: {}}]}, {return: "{{ steps.a }}"}', /error: /],
    ['{id: top, set: {}}, {each: [1], steps: [{goto: top}]}', /cannot reach the step "top"/],
    ['{id: top, set: {}}, {goto: tpo}', /Did you mean "top"/],
    ['{switch: [{steps: []}], retry: {attempts: 2}}', /"retry" in this switch step/],
    ['{llm: {prompt: p}, once: true}', /only to exec, shell, http, email, browser and use steps/],
    ['{exec: [a], rate: {name: n, max: 1}}', /"max" together with "per"/],
    ['{exec: [a], once: true, readOnly: true}', /contradicts "once"/],
    ['{exec: [a], once: {key: "${USER}"}}', /cannot be used here/],
    ['{shell: "echo {{ config.max }}"}', /error: .*never templated.*\n.*"env"/],
    ['{browser: [{click: a, commit: true}], once: true}', /must start with "open"/],
    ['{browser: [{open: u}], once: true}', /needs a "commit"/],
    ['{browser: [{click: {role: button, nme: Post}}]}', /Did you mean "name"/],
    ['{browser: [{fill: a, text: 7}]}', /Put it in quotes/],
    [absentIf('== 410'), /warning: A 410 fails the step "a".*\n.*\[200, 410\]/],
    ['{exec: [a], once: {receipt: r, check: {steps: [{read: {path: p}}], found: true}}}', /warning: .*yields null/],
    [absentIf('!= 200'), /warning: A 404 fails/],
    [checked('{exec: [b]}'), /may only read/],
    [checked('{ask: {prompt: p}}'), /waits for a person/],
    ['{call: "{{ config.max }}"}', /takes a fixed id/],
  ])('%s', (steps, expected) => {
    expect(told(withSteps(steps))).toEqual([expect.stringMatching(expected)]);
  });

  test.each([
    '{parallel: {a: [{id: a, set: {}}]}}, {switch: [{steps: [{id: b, set: {}}]}]}, {return: "{{ [steps.a, errors.b] }}"}',
    '{each: [1], steps: [{id: a, return: "{{ item + index }}"}]}, {each: [1], steps: [{id: a, set: {}}]}',
    '{exec: [a], onError: [{fail: "{{ error.message }}"}]}',
    '{exec: [a], once: {confirmed: "{{ self.exitCode == 0 }}"}}',
    '{exec: [a], once: {check: {steps: [], found: "{{ self.ok }}"}}}',
    '{http: {url: u, json: 1}}',
    '{return: "{{ run.usage.usd }}"}',
    '{browser: [{click: a, commit: true}]}',
    deduped('{each: "{{ input }}", steps: [{exec: [a], once: true}]}'),
    '{http: {url: u, method: PUT}, idempotent: true}',
    `{shell: "docker ps --format '{{.Names}}'"}`,
    checked('{exec: [b], readOnly: true}'),
    absentIf('== 204'),
    absentIf('== 404', '{url: u, expect: {status: [200, 404]}}'),
  ])('none in %s', (steps) => {
    expect(told(withSteps(steps))).toEqual([]);
  });

  test('all are told at once, in order', () => {
    const text = 'nme: a\nsteps:\n- each: [1]\n  limit: many\n  steps:\n  - htp: {}\n  - return: "{{ nope }}"';
    expect(compile(text).problems.map(({ line }) => line)).toEqual([1, 4, 6, 7]);
  });

  test('rules reach through calls, and name the file of the step', () => {
    const others = { post: 'steps: [{id: p, exec: [a], once: true}]', ask: 'steps: [{approve: {text: t}}]' };
    expect(told(withSteps(checked('{call: post}')), others)).toEqual([expect.stringMatching(/^post.yaml.*only read/)]);
    expect(told('steps: []\nnotify: [{call: ask}]', others)).toEqual([expect.stringMatching(/^ask.yaml.*"notify"/)]);
  });
});

describe('plans', () => {
  test.each([
    ['{exec: [a]}', 600_000, 'never', 'skip', 10_000],
    ['{exec: [a], readOnly: true, timeout: 2s}', 2000, 'harmless', 'run', 0],
    ['{http: {url: u, method: get, saveTo: f}}', 60_000, 'after-crash', 'run', 0],
    ['{http: {url: u, method: "{{ input }}"}}', 60_000, 'never', 'skip', 10_000],
    ['{http: {url: u, method: put}}', 60_000, 'after-crash', 'skip', 10_000],
    ['{http: {url: u}, once: true}', 60_000, 'after-crash', 'skip', 10_000],
    ['{browser: [{open: u}, {extract: a}]}', 300_000, 'after-crash', 'run', 10_000],
    ['{browser: [{open: u}, {hover: a}]}', 300_000, 'after-crash', 'run', 10_000],
    ['{browser: [{eval: "() => 1"}]}', 300_000, 'never', 'skip', 10_000],
    ['{browser: [{open: u}, {click: a, commit: true}], once: true}', 300_000, 'never', 'rehearse', 10_000],
  ])('%s', (step, value, repeat, inDryRun, stopGraceMs) => {
    expect(nodeOf(step)).toMatchObject({ timeout: { value }, repeat, inDryRun, stopGraceMs });
  });

  test.each([
    ['out/a.txt', undefined],
    ['out/day-{{ input }}/a.txt', 'out'],
    ['{{ input }}', '.'],
    ['/{{ input }}', '/'],
  ])('the path %s stays within %s', (path, within) => {
    expect((evaluate(nodeOf(`{read: {path: "${path}"}}`).input, { input: 'v' }) as any).path.within).toBe(within);
  });

  test("only the definition's own text is scanned for the environment", () => {
    const { plan } = compile(`config: {a: "\${A:-x} {{ b }}"}
steps:
- exec: ["\${A:-x}", "$\${B}", "{{ '\${C}' }}"]
- shell: echo \${D}`);
    const [mark] = Object.keys(plan.env);
    expect(plan.env).toEqual({ [mark]: { name: 'A', fallback: 'x' } });
    expect(plan.procedures.main.config).toEqual({ a: `${mark} {{ b }}` });
    expect(plan.nodes.map(({ input }) => evaluate(input, {}))).toEqual([
      { argv: [mark, '${B}', '${C}'] },
      { script: 'echo ${D}' },
    ]);
  });

  test('only a written {file} in a form names a file', () => {
    const { input } = nodeOf('{http: {url: u, form: {a: {file: f}, b: "{{ input }}"}}}');
    const { form, formFiles } = evaluate(input, { input: { file: 'secret' } }) as any;
    expect([form, formFiles]).toEqual([{ b: { file: 'secret' } }, { a: { path: 'f' } }]);
  });

  test('a skipped action is left unevaluated', () => {
    const { input } = nodeOf('{browser: [{open: "{{ input.url }}", if: "{{ input != null }}"}]}');
    expect(evaluate(input, { input: null })).toEqual({ actions: [{ if: false }] });
  });

  test('a jump counts the cases and handlers that it leaves', () => {
    const { nodes } = compile(
      withSteps('{switch: [{steps: [{fail: f, onError: [{goto: end}]}]}]}, {id: end, set: {}}'),
    ).plan;
    expect([nodes[nodes[0].to].id, nodes[0].leaves]).toEqual(['end', 2]);
  });

  test("a called definition takes the nearest caller's platform, and may recurse", () => {
    const look = 'hidden: true\nsteps: [{browser: [{open: u}]}, {call: look}]';
    const { nodes, procedures } = compile(withSteps('{call: look}, {call: look, platform: y}'), { look }).plan;
    expect(nodes.slice(-2).map(({ procedure }) => nodes[procedures[procedure].body].platform)).toEqual(['x', 'y']);
    expect(compile(look, { look }, 'check').problems).toEqual([]);
    expect(told(look, { look })).toContainEqual(expect.stringMatching(/has no platform/));
  });

  test('a LocoAgent definition is one step that is not repeated, with its config untouched', () => {
    const { plan, problems } = compile('executor: e.ts\nnote: 1\nschedule: at will\nconfig: {a: "${A}"}');
    expect(problems).toMatchObject([{ severity: 'warning', line: 2 }]);
    expect(plan).toMatchObject({ concurrency: 1, procedures: { main: { config: { a: '${A}' } } } });
    expect(plan.nodes).toMatchObject([{ activity: 'executor', repeat: 'never', stopGraceMs: 60_000 }]);
  });
});

test('a misspelt key in "with" is an error', () => {
  const others = { send: 'config: {text: ""}\nsteps: [{set: {}}]' };
  expect(told('steps: [{call: send, with: {txet: hi}}]', others)).toEqual([
    expect.stringMatching(/error.*"txet".*\n.*"text"/),
  ]);
});
