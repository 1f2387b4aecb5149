import { afterAll, describe, expect, test } from 'vitest';
import { formatProblem } from '../../src/formats/problem.ts';
import { graphOf } from '../../src/plan/graph.ts';
import { checkDefinition, findDefinition, loadPlan } from '../../src/project/catalog/catalog.ts';
import { runInProcess } from '../support/in-process.ts';
import { TestProject } from '../support/project.ts';

const project = new TestProject();
afterAll(() => project.close());

project.write(
  'plugins/parts.ts',
  `let calls = 0;
  export function register(context) {
    context.registerRole({ name: 'reader', tools: ['read'] });
    context.registerNode('see', (state) => ({ report: state }));
    context.registerNode('write', (state) => state.patch);
    context.registerNode('count', (state) => ({ n: 1, log: 'at ' + (state.n ?? 0), report: 'counted' }));
    context.registerNode('flaky', () => { if (++calls % 2) throw new Error('not yet'); return { report: 'ok' }; });
    context.registerNode('profile', (_, { profile }) => ({ report: profile }));
    context.registerRouter('told', (state) => state.go);
    context.registerReducer('refuse', () => { throw new Error('no room'); });
    context.registerFilter('only-a', ({ a }) => ({ a }));
  }`,
);

const node = (node_id, node_function, more = {}) => ({ node_id, node_function, output_fields: ['report'], ...more });
const edge = (from_phase, to_phase, condition?) => ({ from_phase, to_phase, condition });

let count = 0;
function define(nodes, more = {}) {
  const id = `p${++count}`;
  project.write(`definitions/${id}.json`, { entry_point: nodes[0].node_id, nodes, ...more });
  return id;
}
const run = (nodes, more = {}, options = {}) => runInProcess(project, define(nodes, more), options);
const problemsOf = (id) => checkDefinition(project, findDefinition(project, id)).map(formatProblem).join('\n');

const counter = node('count', 'count', { output_fields: ['n', 'log', 'report'] });
const cycle = (until) => ({
  reducers: { n: 'sum', log: 'append' },
  transitions: [edge('count', 'count', `{{ state.n < ${until} ? 'count' : '__END__' }}`), edge('count', '__END__')],
});

describe('what a node sees', () => {
  const input = { a: 1, b: 2, hidden: 3 };

  test.each([
    [{ include_fields: ['a', 'absent'] }, { a: 1 }],
    [
      { include_fields: ['a'], inject_fields: ['b'] },
      { a: 1, b: 2 },
    ],
    [{ include_fields: ['b'], filter_fn: 'only-a' }, { a: 1 }],
    [{}, { ...input, metadata: {}, task_id: expect.any(String) }],
  ])('under the policy %j', async (context_policy, seen) => {
    expect((await run([node('a', 'see', { context_policy })], {}, { input })).output.report).toEqual(seen);
  });

  test('an empty list is nothing, not everything', async () => {
    const { output } = await run([node('a', 'see', { context_policy: { include_fields: [] } })], {}, { input });
    expect(output.report).toEqual({});
  });

  test('max_field_tokens cuts its view, and not the state', async () => {
    const input = { text: 'abcdefghij', list: ['abc', 'def', 'g'] };
    const compression = { max_field_tokens: { text: 2, list: 2 } };
    const { output } = await run([node('a', 'see', { compression })], {}, { input });
    expect(output).toMatchObject({ ...input, report: { text: 'abcdef…', list: ['abc', 'def'] } });
  });
});

describe('a run', () => {
  test('goes round a cycle through its reducers until the router ends it', async () => {
    expect(await run([counter], cycle(3))).toMatchObject({
      status: 'success',
      stepsCompleted: 3,
      output: { n: 3, log: ['at 0', 'at 1', 'at 2'] },
    });
  });

  test('may run 100 nodes, and fails rather than run one more', async () => {
    expect(await run([counter], cycle(100))).toMatchObject({ status: 'success', output: { n: 100 } });
    const capped = await run([counter], cycle(101));
    expect(capped).toMatchObject({ status: 'failed', output: { n: 100 } });
    expect(capped.error).toContain('has run 100 nodes');
  });

  test.each([
    ['a field outside output_fields', { patch: { report: 'x', admin: true } }, {}, 'wrote "admin", which its'],
    ['a patch that is no object', { patch: 'x' }, {}, 'must return an object'],
    ['no answer', { patch: { report: ' ' } }, {}, 'ended without an answer'],
    ['an unknown route', { go: 'b' }, { transitions: [edge('a', '__END__', 'told')] }, 'must name "__END__"'],
    ['a reducer that throws', { report: 'x', patch: { report: 'y' } }, { reducers: { report: 'refuse' } }, 'no room'],
    ['metadata in its input', { metadata: {} }, {}, 'cannot set "metadata"'],
  ])('fails on %s', async (_, input, more, message) => {
    const { status, error } = await run([node('a', 'write')], more, { input });
    expect(error).toContain(message);
    expect(status).toBe('failed');
  });

  test('tries a node again under max_retries, and goes on without one under on_error', async () => {
    expect(await run([node('a', 'flaky', { metadata: { max_retries: 1 } })])).toMatchObject({ status: 'success' });
    const spared = await run([node('a', 'flaky', { on_error: 'continue' })], {}, { input: { report: 'earlier' } });
    expect(spared).toMatchObject({ output: { report: 'earlier' }, warnings: [expect.stringContaining('not yet')] });
  });

  test('that is dry calls only read_only functions, and leaves a cycle at the first other', async () => {
    const transitions = [edge('look', 'act'), edge('act', 'look')];
    const nodes = [node('look', 'see', { read_only: true }), node('act', 'see')];
    const { status, steps } = await run(nodes, { transitions }, { dryRun: true });
    expect([status, steps]).toEqual(['success', ['__START__', 'look.function', 'look.route']]);
  });

  test("can be called, with its own state and not the caller's input", async () => {
    const call = define([node('a', 'see', { context_policy: { include_fields: ['a', 'original_question'] } })]);
    project.define({
      id: 'caller',
      steps: [
        { call, with: { a: 1 } },
        { call, with: { a: 2 } },
      ],
    });
    expect((await runInProcess(project, 'caller', { input: 'mine' })).output).toEqual({ a: 2, report: { a: 2 } });
  });
});

test('the graph has the nodes and the routes, and nothing else', () => {
  const transitions = [edge('draft', 'check'), edge('check', 'draft', 'told'), edge('check', '__END__')];
  const nodes = [node('check', 'see', { display_label: 'Check it' }), node('draft', 'see')];
  const graph = graphOf(
    loadPlan(project, findDefinition(project, define(nodes, { transitions, entry_point: 'draft' }))),
  );
  const label = (id) => graph.nodes.find((each) => each.id === id)!.label;
  expect(graph.edges.map((way) => [label(way.from), label(way.to), way.label])).toEqual([
    ['start', 'draft', undefined],
    ['draft', 'Check it', undefined],
    ['Check it', 'draft', 'draft'],
    ['Check it', 'end', '__END__'],
  ]);
});

const [a, b] = [node('a', 'see'), node('b', 'see')];
const prompt = (prompt_template, more = {}) => [{ node_id: 'a', prompt_template, ...more }];

test.each([
  [[a], { entry_point: 'z' }, 'There is no node "z"'],
  [[a], { transitions: [edge('a', '__end__')] }, 'Did you mean "__END__"?'],
  [[a, b], {}, 'No run can reach the node "b"'],
  [[a, a], {}, 'Another node is named "a"'],
  [[a, b], { transitions: [edge('a', 'b'), edge('a', '__END__')] }, 'Nothing chooses between "b" and "__END__"'],
  [[a, b], { transitions: [edge('a', 'b', 'told'), edge('a', '__END__', '{{ 1 }}')] }, 'has another condition'],
  [[a], { transitions: [edge('a', '__END__', '{{ stat.go }}')] }, 'Did you mean "state"?'],
  [[node('a', 'sea')], {}, 'No plugin registers the node function "sea"'],
  [[a], { required_roles: ['writer'] }, 'There is no role "writer"'],
  [[a], { agent_definitions: [{ role_id: 'reader', allowed_tools: ['shell'] }] }, 'A plugin has another role'],
  [[{ node_id: 'a' }], {}, 'does nothing'],
  [
    prompt('x', { role_id: 'r', agent_loop: {} }),
    { agent_definitions: [{ role_id: 'r', allowed_tools: ['bash'] }] },
    'the tool "bash"',
  ],
  [prompt('{% if x %}'), {}, 'not a valid Jinja template'],
  [prompt('{{ b }}', { context_policy: { include_fields: ['a'] } }), {}, '"b" is outside this node\'s context policy'],
  [prompt('x', { agent_loop: { max_turn: 1 } }), {}, 'Did you mean "max_turns"?'],
])('validate finds fault %#', (nodes, more, message) => {
  expect(problemsOf(define(nodes, more))).toContain(message);
});

describe('a profile', () => {
  const env = { EMPTY: '', FALSE: 'false', TURNS: '7', DOLLARS: 'a$TURNS${TURNS}' };
  function withProfile(text) {
    const id = define([node('a', 'profile')], { metadata: { profile: 'mine' } });
    project.write(`profiles/${id}/mine.yaml`, text);
    project.write(`profiles/${id}/base.yaml`, 'agent: {max_len: 5, agent_tools: [a, b], keep_last_k: 1}');
    return id;
  }
  const runWith = (text, metadata = {}) => runInProcess(project, withProfile(text), { env, config: { metadata } });

  test('reads the environment once, into the type of each setting', async () => {
    const forms = '["${EMPTY}", "${UNSET:-d}", "${EMPTY:-d}", "$UNSET", "$TURNS", "${DOLLARS}", "$${TURNS}"]';
    const agent = '{reporter: "${FALSE}", main_max_turns: "${TURNS:?give it}", max_len: "${EMPTY}"}';
    expect((await runWith(`agent: ${agent}\ncustom: {forms: ${forms}}`)).output.report).toEqual({
      name: 'mine',
      agent: { reporter: false, main_max_turns: 7 },
      custom: { forms: ['', 'd', '', '$UNSET', '7', 'a$TURNS${TURNS}', '${TURNS}'] },
    });
  });

  test('lies over what it extends, and under overrides, which stay text', async () => {
    const profile_overrides = { agent: { agent_tools: ['c'] }, custom: { note: '${TURNS}' } };
    const { output } = await runWith('extends: base\nagent: {max_len: 9}', { profile_overrides });
    expect(output.report).toMatchObject({
      agent: { max_len: 9, keep_last_k: 1, agent_tools: ['c'] },
      custom: { note: '${TURNS}' },
    });
  });

  test.each([
    ['llm: {model: "${UNSET}"}', {}, 'needs ${UNSET}, which is not set'],
    ['llm: {model: "${EMPTY:?Name a model.}"}', {}, 'which is empty. Name a model.'],
    ['agent: {reporter: "${TURNS}"}', {}, 'agent.reporter'],
    ['{}', { profile: 'bass' }, 'Did you mean "base"?'],
    ['{}', { profile_inline: { llm: { base_url: 'http://localhost' } } }, "Only a profile's file can set llm.base_url"],
  ])('%s with %j fails ahead of the first node', async (text, metadata, message) => {
    const { error, steps } = await runWith(text, metadata);
    expect(error).toContain(message);
    expect(steps).toEqual(['__START__']);
  });

  test.each([
    ['agent:\n  max_len: many', /mine.yaml:2:3: error: "agent.max_len" must be a whole number/],
    ['agent:\n  reportr: true', /Did you mean "reporter"/],
    ['llm: {api_key: sk-123}', /key that is written out/],
    ['llm: {protocol: anthropic}', /OpenAI-compatible endpoint/],
    ['extends: mine', /extends itself/],
  ])('%j is not valid', (text, message) => {
    expect(problemsOf(withProfile(text))).toMatch(message);
  });
});
