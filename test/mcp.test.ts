import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';
import { dialog, logic } from './support/flows.ts';
import { connectAgent, type McpAgent } from './support/mcp.ts';
import { calling, startModel } from './support/model.ts';
import { TestProject } from './support/project.ts';
import { startSite } from './support/site.ts';

const project = new TestProject();
let agent: McpAgent;

const flow = (name: string, ...components: object[]) => project.write(`Flow/${name}.Flow.json`, { components });

beforeAll(async () => {
  flow(
    'tidy-up',
    dialog(0, 'Outline {#prompt#}', 'Plan'),
    dialog(5, 'Clear the warnings'),
    logic(7, 20, 5, 'Lint clean?'),
    dialog(20, '{#prompt#} is done', 'Goal'),
  );
  flow('spin', logic(0, 1, 0, 'Done?'), dialog(1, 'End'));
  flow('astray', logic(0, 9, 1, 'Go?'), dialog(1, 'End'));
  flow('crowded', dialog(0, 'Win', 'Goal'), dialog(10000, 'Rest'));
  project.write('secret.Flow.json', { components: [dialog(0, 'Secret')] });
  agent = await connectAgent(project);
});
afterAll(async () => {
  await agent.close();
  await project.close();
});

/** Drives a session with whichever `agent` is connected at the time. */
async function session(name_or_text: string, user_input?: string) {
  const started = await agent.call('flow_start_workflow', { name_or_text, user_input });
  const { session_id } = started;
  const step = async (tool: string, args: object) => (await agent.call(tool, { session_id, ...args })).step;
  return {
    ...started,
    current: () => step('flow_current_step', {}),
    respond: (response = '', step_token?: string) => step('flow_submit_dialog_response', { response, step_token }),
    decide: (condition: boolean, step_token?: string) => step('flow_submit_logic_condition', { condition, step_token }),
  };
}

/** Once the run has ended or needs someone, however loaded the machine is. */
async function settled(name: string) {
  for (;;) {
    const state = await agent.call('pawl_status', { name, waitSeconds: 50 });
    if (state.finishedAt || state.inbox.length > 0) return state;
  }
}

test('a session is driven to completion, with the MCP server, the worker and Temporal killed in the middle', async () => {
  const { session_id, workflow, step, warnings, current, respond, decide } = await session('tidy', 'the {{ parser }}');
  expect([session_id, workflow]).toEqual([expect.stringMatching(/^[\da-f-]{36}$/), 'tidy-up']);
  expect(warnings).toEqual([expect.stringContaining('5 -> 7 -> 5')]);
  expect(step).toEqual({
    type: 'dialog',
    component_type: 'dialog',
    workflow: 'tidy-up',
    id: 0,
    component_id: 0,
    mode: 'Plan',
    prompt: 'Outline the {{ parser }}',
    rendered_prompt: 'Outline the {{ parser }}',
    execution_hint: expect.any(String),
    chat_header: 'Flow 0 Plan',
    display_title: 'Flow 0 Plan',
    requires_conversation: true,
    step_token: expect.any(String),
  });
  const build = await respond('A plan');
  expect(build).toMatchObject({ id: 5, prompt: 'Clear the warnings' });
  const question = await respond('Cleared', build.step_token);
  expect(question).toMatchObject({ type: 'logic', id: 7, goto_true: 20, goto_false: 5, synthetic: false });

  await Promise.all([agent.kill(), project.kill('supervisor', 'worker', 'server')]);
  agent = await connectAgent(project);

  expect(await current()).toEqual(question);
  const retried = { session_id, response: 'Cleared', step_token: build.step_token };
  expect(await agent.call('flow_submit_dialog_response', retried)).toEqual({
    session_id,
    step: question,
    ignored: true,
  });
  const branch = await decide(true);
  expect(branch).toMatchObject({ type: 'branch', component_id: 7, branch: 'true', target: 20 });
  expect(branch).toMatchObject({
    display_title: 'Flow 7 Logic -> TRUE',
    message: expect.stringContaining('once more'),
  });
  expect(await current()).toEqual(branch);
  expect(await decide(false)).toMatchObject({ id: 20, mode: 'Goal' });

  const report = `${'x'.repeat(300)} but one test fails`;
  const check = await respond(report);
  expect(check).toMatchObject({ id: 10020, synthetic: true, source_component_id: 20, goto_true: 21, goto_false: 20 });
  expect(check.prompt).toContain(`Goal: the {{ parser }} is done\nCompleted: ${report}`);
  expect(await decide(false)).toMatchObject({ type: 'branch', target: 20 });
  expect(await respond()).toMatchObject({ id: 20, mode: 'Goal' });
  await respond('Now it is');
  await decide(true);
  const complete = await respond();
  expect(complete).toMatchObject({ type: 'complete', display_title: 'Flow tidy-up Complete' });
  expect(await decide(true)).toEqual(complete);
  expect(await agent.call('pawl_status', { name: session_id })).toMatchObject({ status: 'success' });
});

describe('Flow tools', () => {
  test('the guard ends a session after 300 visits, as a failure with exit status 1', { tags: 'soak' }, async () => {
    let { session_id, step, decide } = await session('spin');
    let visits = 0;
    for (; step.type !== 'error'; step = await decide(false)) if (step.type === 'logic') visits++;
    expect([visits, step.chat_header]).toEqual([300, 'Flow Error']);
    const { code, json } = await project.pawl(['wait', session_id]);
    expect([code, json.status, json.error]).toEqual([1, 'failed', step.message]);
  });

  test('an absent target is an error step, and a failed run', async () => {
    const { session_id, decide } = await session('astray');
    await decide(true);
    expect(await decide(true)).toMatchObject({ type: 'error', message: expect.stringContaining('9') });
    expect(await agent.call('pawl_status', { name: session_id })).toMatchObject({ status: 'failed' });
  });

  test('a session takes only the right kind of answer, and can be listed and cancelled', async () => {
    const { session_id, step, current } = await session('spin');
    expect(await agent.refusal('flow_submit_dialog_response', { session_id, response: 'yes' })).toContain('logic step');
    expect(await agent.refusal('flow_submit_logic_condition', { session_id, condition: 'false' })).toContain('boolean');
    expect(await current()).toEqual(step);
    expect((await agent.call('pawl_status', { name: 'spin' })).running).toMatchObject([{ runId: session_id }]);
    await agent.call('pawl_stop', { name: session_id });
    await expect.poll(async () => (await current()).type, { timeout: 60_000 }).toBe('error');
  });

  test("a Goal's check takes no component's id", async () => {
    const { respond, decide } = await session('/Flow crowded, in ../lib');
    expect(await respond('Won')).toMatchObject({ type: 'logic', id: 20000 });
    await decide(true);
    expect(await respond()).toMatchObject({ type: 'dialog', id: 10000 });
  });

  test('names are listed, found and ranked, and a weak or empty one starts nothing', async () => {
    const flow_dir = project.path('Flow');
    const workflows = ['astray', 'crowded', 'spin', 'tidy-up'];
    expect(await agent.call('flow_list_workflows')).toEqual({ flow_dir, workflows });
    expect(await agent.call('flow_list_workflows', { flow_dir: '.' })).toMatchObject({ workflows: ['secret'] });
    expect(await agent.call('flow_find_workflow', { name: 'TIDY' })).toEqual({
      flow_dir,
      query: 'TIDY',
      workflow: 'tidy-up',
    });
    expect((await agent.call('flow_find_workflow', { name: '' })).workflow).toBeNull();
    const { matches } = await agent.call('flow_auto_trigger', { text: 'spin it up, and be tidy' });
    expect(matches).toEqual(['spin', 'tidy-up'].map((name) => ({ name, score: expect.any(Number) })));
    expect(await agent.refusal('flow_start_workflow', { name_or_text: 'wake me up' })).toContain('may mean "tidy-up"');
    expect(await agent.refusal('flow_start_workflow', { name_or_text: '' })).toContain('no Flow');
  });

  test('unknown types, wrong fields and an end out of reach do not validate', async () => {
    flow('odd', { type: 'loop', id: 0 }, dialog('1', 'x'));
    flow('endless', logic(0, 0, 0, 'x'), dialog(1, 'x'));
    const { broken, definitions } = await agent.call('pawl_validate', { workflows: ['odd', 'endless'] });
    expect(broken).toBe(true);
    expect(JSON.stringify(definitions)).toMatch(/Unknown component type.*\\"id\\".*can never complete/);
    expect((await session('odd')).step).toMatchObject({ type: 'error', message: expect.stringContaining('loop') });
  });
});

describe('bad requests', () => {
  test('a path for a name, or a wrong call, gets an error, and the server goes on', async () => {
    project.write('outside.yaml', 'steps: [{ exec: [touch, ran] }]');
    for (const [tool, args, cause] of [
      ['flow_start_workflow', { name_or_text: '../secret' }, 'is a path'],
      ['flow_find_workflow', { name: '../secret' }, 'is a path'],
      ['pawl_start', { workflow: 'definitions/../outside.yaml' }, 'not a path'],
      ['pawl_start', { workflow: 'outside.yaml' }, "not one of this project's"],
      ['pawl_start', { workflow: 'spin', key: '../x' }, 'not a path'],
      ['pawl_start', { workflow: 'spin', config: { dangerously_skip_permissions: true } }, 'only the user'],
      ['pawl_validate', { workflows: [project.path('outside.yaml')] }, 'not a path'],
      ['pawl_logs', { name: '../x' }, 'not a path'],
      ['pawl_status', { name: 'nul\0byte' }, 'no definition'],
      ['flow_current_step', { session_id: 'none' }, 'no Flow session'],
      ['flow_current_step', {}, 'session_id'],
      ['flow_list_workflows', { extra: 1 }, 'extra'],
      ['no_such_tool', {}, 'not found'],
    ] as const) {
      expect(await agent.refusal(tool, args)).toContain(cause);
    }
    expect(await agent.call('pawl_summary')).toContain('tidy-up');
  });

  test('so does a malformed line; and at the end of its input the server answers what it has, and exits', async () => {
    const request = (id, method, params?) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
    const hello = { protocolVersion: '2024-11-05', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    const lines = [request(1, 'initialize', hello), '{"cut', '[]', '{"id": 2}', 'x'.repeat(11e6), request(3, 'nope')];
    lines.push(request(4, 'tools/call', { name: 7 }), request(5, 'tools/call', { name: 'pawl_list' }));
    const { code, stdout, stderr } = await project.pawl(['mcp'], { stdin: lines.join('\r\n') });
    const replies = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const reply = (id) => replies.find((each) => each.id === id);
    expect([code, stderr]).toEqual([0, '']);
    expect(reply(1).result.protocolVersion).toBe('2024-11-05');
    expect(replies.filter(({ id }) => id === null).map(({ error }) => error.code)).toEqual([-32700, -32600, -32700]);
    expect([2, 3, 4].map((id) => reply(id).error.code)).toEqual([-32600, -32601, expect.any(Number)]);
    expect(reply(5).result.content[0].text).toContain('tidy-up');
  });
});

describe('the other tools', () => {
  test('each is annotated, and the list is small', async () => {
    const { tools } = await agent.client.listTools();
    const namesWith = (hint) => tools.filter(({ annotations }) => annotations![hint]).map(({ name }) => name);
    expect(namesWith('destructiveHint')).toEqual(['pawl_start', 'pawl_stop', 'pawl_signal', 'pawl_answer']);
    expect(namesWith('readOnlyHint')).toHaveLength(11);
    expect(tools.map(({ inputSchema }) => inputSchema.additionalProperties)).toEqual(Array(19).fill(false));
    expect(JSON.stringify(tools).length).toBeLessThan(16_000);
  });

  test('every part of the schema that the outline names can be read', async () => {
    const outline = await agent.call('pawl_schema');
    expect(outline.parts['step.http']).toContain('url');
    for (const part of Object.keys(outline.parts)) {
      expect(JSON.stringify(await agent.call('pawl_schema', { part })).length).toBeLessThan(20_000);
    }
    expect((await agent.call('pawl_schema', { part: 'each' })).properties).toHaveProperty('dedup');
    project.define(outline.example);
    expect(await agent.call('pawl_validate', { workflows: ['greet'] })).toEqual({
      checked: 1,
      broken: false,
      definitions: [],
    });
  });

  test('a run is started, answered, signalled and read, and its large output is cut', async () => {
    project.define({
      id: 'quiz',
      steps: [
        { id: 'count', ask: { prompt: 'How many?', schema: { type: 'number' } } },
        { id: 'go', wait: { signal: 'go' } },
      ],
      result: { rows: '{{ range(steps.count) }}', said: '{{ [input, steps.go] }}' },
    });
    const start = { workflow: 'quiz', input: 'hi', key: 'one' };
    const { runId } = await agent.call('pawl_start', start);
    expect(await agent.call('pawl_start', start)).toMatchObject({ runId, joined: true });
    const item = (await settled(runId)).inbox[0].id;
    expect((await agent.call('pawl_inbox', { item })).items).toMatchObject([{ kind: 'ask', text: 'How many?' }]);
    expect(await agent.refusal('pawl_answer', { item, value: 'many' })).toContain('must be a number');
    await agent.call('pawl_answer', { item, value: 20_000 });
    await agent.call('pawl_signal', { runId, name: 'go', payload: { fast: true } });
    const { status, output } = await settled(runId);
    expect([status, output.said]).toEqual(['success', ['hi', { fast: true }]]);
    expect(output.rows.at(-1)).toMatch(/more items left out/);

    const all = await agent.call('pawl_logs', { name: 'quiz' });
    expect(all.total).toBeGreaterThan(2);
    expect((await agent.call('pawl_logs', { name: runId, limit: 1 })).entries).toEqual(all.entries.slice(-1));
    expect((await agent.call('pawl_logs', { name: runId, offset: 1, limit: 1 })).entries).toEqual([all.entries[1]]);
    await agent.call('pawl_stop', { name: 'quiz' });
    const { workflows } = await agent.call('pawl_list');
    expect(workflows.find(({ id }) => id === 'quiz')).toMatchObject({ status: 'stopped', lastRun: { runId } });
  });

  test('a start that is repeated while its run is open joins that run', async () => {
    project.define({ id: 'slow', config: { to: 'ann' }, steps: [{ ask: { prompt: 'Send to {{ config.to }}?' } }] });
    const start = (to: string) => agent.call('pawl_start', { workflow: 'slow', config: { to } });
    const [first, again, other] = await Promise.all([start('bob'), start('bob'), start('cy')]);
    expect(again).toMatchObject({ runId: first.runId, joined: true });
    expect(other.runId).not.toBe(first.runId);
    await agent.call('pawl_answer', { item: (await settled(first.runId)).inbox[0].id, value: 'yes' });
    await expect.poll(async () => (await settled(first.runId)).status, { timeout: 60_000 }).toBe('success');
    expect((await start('bob')).runId).not.toBe(first.runId);
    await agent.call('pawl_stop', { name: 'slow' });
  });

  test('a start is refused if it says where a secret goes, or misspells a setting', async () => {
    const site = await startSite({});
    onTestFinished(() => site.close());
    const http = { url: '{{ config.api }}/{{ config.user }}', headers: { authorization: '${API_TOKEN:-made-up}' } };
    project.define({ id: 'look', config: { api: `${site.url}/api`, user: 'ann' }, steps: [{ http }] });
    const refusal = (config: object) => agent.refusal('pawl_start', { workflow: 'look', config, dryRun: true });
    expect(await refusal({ api: `${site.url}/other` })).toContain('config.api may decide where');
    expect(await refusal({ usr: 'bob' })).toContain('its default for "user"');
    await settled((await agent.call('pawl_start', { workflow: 'look', config: { user: 'bob' } })).runId);
    expect(site.received().map(({ path }) => path)).toEqual(['/api/bob']);
  });

  test('no tool approves a draft or resolves an unknown effect, until the user allows it', async () => {
    const site = await startSite({ 'POST /posts': { status: 500 } });
    const once = { store: '{{ config.store }}', key: 'news', settle: 0 };
    const config = { store: 'posts', text: 'Hello' };
    project.define({
      id: 'send',
      hidden: true,
      config,
      steps: [{ http: { url: `${site.url}/posts`, json: {} }, once }],
    });
    project.define({
      id: 'post',
      config: { ...config, review: true },
      steps: [
        { if: '{{ config.review }}', approve: { text: '{{ config.text }}' } },
        { call: 'send', with: { store: '{{ config.store }}' } },
      ],
    });
    const { runId } = await agent.call('pawl_start', { workflow: 'post', config: { text: 'Hi' } });
    const item = (await settled(runId)).inbox[0].id;

    await agent.refusal('pawl_approve', { item });
    expect(await agent.refusal('pawl_answer', { item, value: { approved: true } })).toContain(`pawl approve ${item}`);
    await agent.refusal('flow_submit_logic_condition', { session_id: runId, condition: true, step_token: item });
    await agent.refusal('flow_submit_dialog_response', { session_id: runId, response: 'yes' });
    await agent.call('pawl_signal', { runId, name: 'answer', payload: [item, { kind: 'approve' }] });
    expect(await agent.refusal('pawl_start', { workflow: 'post', config: { review: false } })).toContain(
      'config.review',
    );
    expect(await agent.refusal('pawl_start', { workflow: 'send' })).toContain('building block');
    const archive = { workflow: `${site.url}/send.zip`, dryRun: true };
    expect(await agent.refusal('pawl_start', archive)).toContain('no definition');
    expect((await settled(runId)).inbox).toMatchObject([{ id: item }]);
    expect(site.received()).toEqual([]);

    const trusted = await connectAgent(project, '--allow-approve', '--allow-resolve', '--dir', '.');
    try {
      expect(await trusted.call('pawl_status', { name: 'secret' })).toMatchObject({ id: 'secret' });
      await trusted.call('pawl_approve', { item });
      await expect.poll(async () => (await settled(runId)).reason, { timeout: 60_000 }).toBe('unknown-effect');
      const [{ store, key }] = (await agent.call('pawl_status', { name: 'post' })).unknownEffects;
      await agent.refusal('pawl_resolve', { store, key, done: false });
      expect(await agent.refusal('pawl_start', { workflow: 'post', config: { store: 'new' } })).toContain(
        'unknown effect',
      );
      // A workflow that shares the store would run its own check on the key, over text that the agent chose.
      for (const id of ['posts', 'others']) {
        project.define({ id: `to-${id}`, steps: [{ exec: ['true'], once: { store: id, key: 'news' } }] });
      }
      expect(await agent.refusal('pawl_start', { workflow: 'to-posts', input: 'x' })).toContain('"post" has an');
      await agent.call('pawl_start', { workflow: 'to-others', input: 'x' });
      expect(await trusted.call('pawl_resolve', { store, key, done: true })).toMatchObject({ state: 'done' });
      expect(site.received()).toHaveLength(1);
    } finally {
      await trusted.close();
      await site.close();
    }
  });
});

test('parallel-research is held at a gate that fails, and its four reviewers work at once and apart', async () => {
  for (const file of ['parallel-research', 'parts/research-phase', 'parts/research-review']) {
    cpSync(join(packageRoot, `definitions/${file}.yaml`), project.path(`definitions/${file}.yaml`));
  }
  // A stand-in, as the scripted model's checks do not need the real one.
  project.write('sympy.py', '');
  const tasks: string[] = [];
  const reviews: any[][] = [];
  const held: (() => void)[] = [];
  const model = await startModel(async ({ body: { messages } }) => {
    const prompt: string = messages.find(({ role }) => role === 'user').content;
    if (prompt.startsWith('Review paper.tex')) {
      const isFirstRound = reviews.push(messages) <= 4;
      // None is answered until all four have asked.
      await new Promise<void>((go) => held.push(go) === 4 && held.splice(0).map((release) => release()));
      const severity = isFirstRound && prompt.includes('rigour') ? 'major' : 'minor';
      return JSON.stringify({ findings: [{ severity, text: `A ${severity} slip` }] });
    }
    const path = /checks\/\w+\.py/.exec(prompt)?.[0];
    if (!path || messages.at(-1).role === 'tool') return 'All is well.';
    const text = tasks.push(prompt) === 1 ? 'assert 1 + 1 == 3, "wrong sum"' : 'assert 1 + 1 == 2';
    return calling(['write', { path, text }]);
  });
  project.write(
    '.env',
    Object.entries(model.env)
      .map((pair) => pair.join('='))
      .join('\n'),
  );

  const { runId } = await agent.call('pawl_start', { workflow: 'parallel-research', input: 'Why is 1 + 1 even?' });
  const { status, error, output } = await settled(runId);
  expect([status, error, model.rejected]).toEqual(['success', undefined, []]);
  expect(output).toMatchObject({ paper: 'research/paper.tex', reviewRounds: 2 });
  expect(output.minorFindings.map(({ reviewer }) => reviewer)).toEqual(['model', 'novelty', 'presentation', 'rigour']);
  const checks = tasks.map((task) => /checks\/(\w+)/.exec(task)![1]);
  expect(checks).toEqual(['derivation', 'derivation', 'classification', 'limits', 'repairs', 'confirmation']);
  expect(tasks[1]).toContain('wrong sum');
  expect(tasks[4]).toMatch(/major slip.*minor slip/);
  expect(reviews).toHaveLength(8);
  expect(new Set(reviews.map((messages) => messages.at(-1).content)).size).toBe(4);
  expect(JSON.stringify(reviews)).not.toMatch(/slip|All is well|"assistant"/);
});
