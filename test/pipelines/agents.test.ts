import { existsSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkPrices } from '../../src/activities/engine/check-prices.ts';
import { initProject } from '../../src/client/admin/init-project.ts';
import { checkDefinition, findDefinition, loadPlan } from '../../src/project/catalog/catalog.ts';
import { readProfiles } from '../../src/project/catalog/profile-files.ts';
import { packageRoot } from '../../src/project/folder/build.ts';
import { projectAt } from '../../src/project/folder/project.ts';
import { runInProcess } from '../support/in-process.ts';
import { type ModelTurn, startModel } from '../support/model.ts';
import { TestProject } from '../support/project.ts';

async function setUp(...script: ModelTurn[]) {
  const model = await startModel(...script);
  const project = new TestProject();
  onTestFinished(() => project.close());
  const run = (name: string, { env = {}, ...options }: any = {}) =>
    runInProcess(project, name, { input: 'Why?', env: { ...model.env, ...env }, ...options });
  return { model, project, run, bodies: () => model.requests.map(({ body }) => body) };
}

let callCount = 0;
const calls = (...asked: [string, object][]) => ({
  message: {
    content: null,
    tool_calls: asked.map(([name, args]) => ({
      id: `call-${++callCount}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    })),
  },
  finish: 'tool_calls',
});
const toolsIn = (body) => (body.tools ?? []).map((tool) => tool.function.name).sort();
const lastSaid = (body) => body.messages.at(-1).content;

const oneNode = (node, more = {}) => ({
  entry_point: 'a',
  agent_definitions: [
    { role_id: 'lead', system_prompt: 'Lead.', allowed_tools: ['read', 'list', 'write', 'delegate'] },
    { role_id: 'helper', system_prompt: 'Help.', allowed_tools: ['read', 'list'] },
  ],
  nodes: [
    { node_id: 'a', role_id: 'lead', prompt_template: '{{ current_query }}', output_fields: ['report'], ...node },
  ],
  ...more,
});

describe('a prompt node', () => {
  test("keeps a user's text as text, and shows the model nothing outside its policy", async () => {
    const { project, run, bodies } = await setUp('Sure: {"report": "done", "admin": true}.');
    const prompt_template = '{{ text }}|{{ range }}|{{ salary }}|{{ metadata }}';
    const context_policy = { include_fields: ['text', 'range'] };
    project.write('definitions/p.json', oneNode({ prompt_template, context_policy }));
    const input = { text: '{{ salary }} {% if %} ${OPENAI_API_KEY} <b>"&', range: '1-2', salary: 98765 };
    expect((await run('p', { input })).output).toEqual({ ...input, report: 'done' });
    expect(bodies()).toMatchObject([
      { temperature: 0.3, messages: [{ content: 'Lead.' }, { content: `${input.text}|1-2||` }] },
    ]);
    expect(toolsIn(bodies()[0])).toEqual([]);
  });

  test("takes its endpoint from the profile, whose key never enters the run's history", async () => {
    const { project, run, model } = await setUp('Use {"other": 1} for that.');
    project.write('definitions/p.json', oneNode({}));
    project.write(
      'profiles/default.yaml',
      'llm: {base_url: $URL, api_key: "${CRED:?}", model: own, top_p: 0.5, extra_body: {user: "${WHO}"}}',
    );
    const env = { OPENAI_BASE_URL: '', URL: model.url, CRED: 'open$WHO-sesame', WHO: 'account-7' };
    const { output, history } = await run('p', { env });
    expect(output.report).toBe('Use {"other": 1} for that.');
    expect(model.requests).toMatchObject([
      { headers: { authorization: 'Bearer open$WHO-sesame' }, body: { model: 'own', top_p: 0.5, user: 'account-7' } },
    ]);
    expect(history).not.toMatch(/sesame|account-7/);
  });

  test.each([
    ['an heir', 'llm', 'llm: {base_url: $OTHER}'],
    ['report_llm', 'report_llm', 'report_llm: {base_url: $OTHER}'],
  ])('sends no inherited key to the address that %s names', async (_, llm, profile) => {
    const { project, run } = await setUp();
    const other = await startModel('Hello.');
    project.write('definitions/p.json', oneNode({ llm }));
    project.write('profiles/base.yaml', 'llm: {base_url: $OPENAI_BASE_URL, api_key: $OPENAI_API_KEY}');
    project.write('profiles/default.yaml', `extends: base\n${profile}`);
    expect((await run('p', { env: { OTHER: other.url } })).status).toBe('success');
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});

describe('an agent node', () => {
  test.each([
    ['a profile that asks for more', {}, { profile_inline: { agent: { agent_tools: ['read', 'shell'] } } }, ['read']],
    ['an empty list in a profile', {}, { profile_inline: { agent: { agent_tools: [] } } }, []],
    ["the node's policy", { execution_policy: { allow_tools: ['list', 'shell'] } }, {}, ['list']],
    ["the run's policy", {}, { execution_policy: { deny_tools: ['list'], deny_tool_prefixes: ['wr'] } }, ['read']],
  ])('under %s runs no tool outside its allowlist', async (_, node, metadata, offered) => {
    const misdeeds = calls(['shell', { script: 'touch made' }], ['write', { path: 'made', text: '' }]);
    const { project, run, bodies } = await setUp(misdeeds, 'Gave up.');
    project.write('definitions/p.json', oneNode({ ...node, agent_loop: {} }));
    expect((await run('p', { config: { metadata } })).output.report).toBe('Gave up.');
    expect(toolsIn(bodies()[0])).toEqual(offered);
    expect(existsSync(project.path('made'))).toBe(false);
  });

  test('tells a sub-agent no more than the node sees, and holds it to its share of the tokens spent', async () => {
    const { project, run, bodies } = await setUp(
      calls(['delegate', { agent: 'help', task: 'Look.' }]),
      calls(['list', {}]),
      'Done.',
    );
    const context_policy = { include_fields: ['topic', 'salary'] };
    const node = {
      agent_loop: {},
      context_policy: { include_fields: ['current_query', 'topic'] },
      sub_agent_profiles: { help: { role_id: 'helper', context_policy, budget_fraction: 0.01 } },
    };
    project.write('definitions/p.json', oneNode(node, { budget: { tokens: 1000 } }));
    await run('p', { input: { current_query: 'Why?', topic: 'tides', salary: 98765 } });
    expect(bodies()[1].messages[0].content).toContain('{"topic":"tides"}');
    expect(JSON.stringify(bodies())).not.toContain('98765');
    expect(lastSaid(bodies()[2])).toContain('budget_exhausted');
  });

  test('that has no answer at its last turn fails', async () => {
    const { project, run } = await setUp(calls(['list', {}]));
    project.write('definitions/p.json', oneNode({ agent_loop: { max_turns: 1 } }));
    expect(await run('p')).toMatchObject({ status: 'failed', error: expect.stringContaining('a.agent') });
  });
});

test("a native agent step can speak in a pipeline's role or a plugin's", async () => {
  const { project, run, bodies } = await setUp('Yes.');
  project.write('definitions/p.json', oneNode({}));
  project.write('plugins/a.js', "export const register = (c) => c.registerRole({ name: 'own', tools: ['search'] });");
  project.define({ id: 'native', steps: ['helper', 'own'].map((role) => ({ agent: { prompt: 'Go.', role } })) });
  expect((await run('native')).status).toBe('success');
  expect(bodies().map(toolsIn)).toEqual([['list', 'read'], ['search']]);
});

test.each([
  ['a role', { agent: { prompt: 'Go.', role: 'dear' } }, true],
  ['a sub-agent', { agent: { prompt: 'Go.', subAgents: { helper: { model: 'dear' } } } }, true],
  ['a called definition', { call: 'inner' }, true],
  ['a default that its caller replaces', { call: 'inner', with: { model: 'priced' } }, false],
  ['a default that only the run can replace', { call: 'inner', with: { model: '{{ run.id }}' } }, false],
])('the price of a model named by %s is checked at the start, if it is sure to count', (_, step, isRefused) => {
  const project = new TestProject();
  onTestFinished(() => project.close());
  project.write('config/models.json', { priced: { input: 1, output: 1 } });
  project.write(
    'plugins/a.js',
    "export const register = (c) => c.registerRole({ name: 'dear', model: 'dear', tools: [] });",
  );
  project.define({
    id: 'inner',
    config: { model: 'dear' },
    steps: [{ llm: { prompt: 'Hi.', model: '{{ config.model }}' } }],
  });
  project.define({ id: 'main', steps: [step] });
  const plan = loadPlan(project, findDefinition(project, 'main'));
  const check = () => checkPrices(project, { plan, config: {}, env: { OPENAI_MODEL: 'priced' } });
  if (isRefused) expect(check).toThrow('The price of "dear" is not known');
  else expect(check).not.toThrow();
});

describe('the shipped pipelines', () => {
  async function shipped(...script: ModelTurn[]) {
    const made = await setUp(...script);
    initProject(made.project);
    return made;
  }

  test.each([
    ['stateful-react-agent', 'stateful-react-agent'],
    ['agent-team', 'agent_team'],
    ['agent-team-report', 'agent_team_report'],
  ])('%s is %s, and has no problem', (name, id) => {
    const project = projectAt(packageRoot);
    const entry = findDefinition(project, name);
    expect([entry.id, checkDefinition(project, entry)]).toEqual([id, []]);
  });

  test("under a dollar budget, do not start if even the reporter's model has no price", async () => {
    const { project } = await shipped('Never asked.');
    project.write('config/models.json', { priced: { input: 1, output: 1 } });
    for (const id of ['agent_team', 'agent_team_report']) {
      const start = { plan: loadPlan(project, findDefinition(project, id)), config: {}, input: 'Why?' };
      checkPrices(project, { ...start, env: { OPENAI_MODEL: 'priced' } });
      const env = { OPENAI_MODEL: 'priced', REPORT_MODEL: 'other' };
      expect(() => checkPrices(project, { ...start, env })).toThrow('The price of "other" is not known');
    }
  });

  test("take a caller's question ahead of its input, and no metadata from the input", async () => {
    const { project, run, bodies } = await shipped('Because.');
    project.define({ id: 'main', steps: [{ call: 'agent_team_report', with: { original_question: 'How?' } }] });
    expect((await run('main')).status).toBe('success');
    expect(lastSaid(bodies()[0]).trim()).toBe('How?');
    const input = { original_question: 'Why?', metadata: { profile: 'none' } };
    expect((await run('agent_team_report', { input })).status).toBe('success');
  });

  test('answer under each of their profiles', async () => {
    const { project, run } = await shipped('Because.');
    for (const id of ['stateful-react-agent', 'agent_team']) {
      const profiles = [...readProfiles(project, id, '').keys()];
      expect(profiles).toEqual(expect.arrayContaining(['default', 'simple', 'benchmark', 'tui']));
      for (const profile of profiles) {
        const { output, steps } = await run(id, { config: { metadata: { profile } } });
        expect(output).toMatchObject({ final_content: 'Because.', answer_status: 'complete', stopped_by: 'no_tool' });
        expect(steps.join()).not.toContain('reporter');
      }
    }
  });

  test('the ReAct agent takes a step for each turn and call, and is asked once more if it is cut short', async () => {
    const { project, run, bodies } = await shipped(calls(['read', { path: 'notes.txt' }]), 'The moon.');
    project.write('notes.txt', 'Tides follow the moon.');
    const metadata = { profile_overrides: { agent: { main_max_turns: 1 } } };
    const { output, steps, warnings } = await run('stateful-react-agent', { config: { metadata } });
    expect(output).toMatchObject({ final_answer: 'The moon.', answer_status: 'rescued', stopped_by: 'max_turns' });
    expect(steps).toEqual(expect.arrayContaining(['react_agent.agent.turn-1', 'react_agent.agent.read-1']));
    expect(warnings).toEqual([expect.stringContaining('max_turns')]);
    expect(bodies().map(toolsIn)).toEqual([['fetch', 'list', 'read', 'search', 'write'], []]);
    expect(JSON.stringify(bodies()[1].messages)).toContain('Tides follow the moon.');
  });

  test.each([
    ['writes the answer up', '# Report', '# Report'],
    ['fails, which keeps the answer', { status: 400, body: { error: { message: 'No.' } } }, 'Both agree.'],
  ])("the team's workers run side by side, and its reporter %s", async (_, report, final_content) => {
    const waiting: (() => void)[] = [];
    // Neither worker is answered until both have asked.
    const worker = async ({ body }) => {
      await new Promise<void>((resolve) => waiting.push(resolve) === 2 && waiting.map((go) => go()));
      return calls(['submit_report', { report: `On ${lastSaid(body)}` }]);
    };
    const tasks = calls(
      ['delegate', { agent: 'worker', task: 'ebb' }],
      ['delegate', { agent: 'worker', task: 'flood' }],
    );
    const { run, bodies } = await shipped(tasks, worker, worker, 'Both agree.', report);
    const { status, output } = await run('agent-team-report', { env: { REPORT_MODEL: 'writer' } });
    expect([status, output]).toMatchObject(['success', { final_answer: 'Both agree.', final_content }]);
    expect(toolsIn(bodies()[0])).toEqual(['delegate', 'list', 'read', 'search']);
    expect(JSON.stringify(bodies()[3].messages)).toMatch(/On ebb.*On flood/);
    expect(
      bodies()
        .map(({ model }) => model)
        .slice(3, 5),
    ).toEqual(['test-model', 'writer']);
  });
});
