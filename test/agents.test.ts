import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startChrome } from './support/chrome.ts';
import { installClaude } from './support/claude.ts';
import { eventually } from './support/eventually.ts';
import { calling, startModel } from './support/model.ts';
import { untilGone } from './support/processes.ts';
import { TestProject } from './support/project.ts';
import { startRun } from './support/runs.ts';
import { startSite } from './support/site.ts';
import { stateFilesWith } from './support/state-files.ts';

const project = new TestProject();
beforeAll(() => project.up());
afterAll(() => project.close());

const recordOf = async (runId: string) => (await project.connect()).client.workflow.getHandle(runId).result();
const turnOf = ({ body }: any) => body.messages.filter(({ role }) => role === 'assistant').length + 1;

test('after a kill, no finished turn is asked for again, and nothing that may have acted is run again', async () => {
  const SECRET = 'secret-of-the-run';
  const asked = (turn: number) => model.requests.filter((request) => turnOf(request) === turn).length;
  const model = await startModel((request) => {
    const turn = turnOf(request);
    if (turn === 7 && asked(7) === 1) return new Promise(() => {});
    return turn === 12 ? 'Done.' : calling(['shell', { script: `echo ${turn} >> ran; echo $MY_TOKEN` }]);
  });
  const stuck = await startModel(calling(['shell', { script: 'echo $$ >> stuck; sleep 600' }]), 'I see.');
  const claude = installClaude(project.bin, { waitFor: 'never' });
  project.write(
    'plugins/count.js',
    `export const register = (context) => context.registerObserver({
      name: 'count',
      onLlmResponse({ state }) { state.replies = (state.replies ?? 0) + 1; },
      onTurnEnd: ({ state, text }) => (text ? { stop: 'counted', answer: state.replies + ' replies' } : {}),
    });`,
  );
  project.define({ id: 'work', steps: [{ agent: { prompt: 'Work.', tools: ['shell'], observers: ['count'] } }] });
  project.define({ id: 'plain', steps: [{ agent: { prompt: 'Work.' } }] });
  const runs = await Promise.all([
    startRun(project, ['work'], { env: { ...model.env, MY_TOKEN: SECRET } }),
    startRun(project, ['work'], { env: stuck.env }),
    startRun(project, ['plain', '--backend', 'claude']),
  ]);
  await eventually(() => asked(7) === 1 && existsSync(project.path('stuck')) && claude.calls().length === 1);
  await project.kill('worker');
  const [long, cutOff, ofClaude] = await Promise.all(runs.map(recordOf));

  expect(long).toMatchObject({ status: 'success', output: { text: '12 replies', turns: 12 } });
  expect(model.requests.map(turnOf)).toEqual([1, 2, 3, 4, 5, 6, 7, 7, 8, 9, 10, 11, 12]);
  expect(project.read('ran').trim().split('\n').map(Number)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  expect([...model.rejected, ...stuck.rejected]).toEqual([]);

  expect(stuck.requests[1]!.body.messages.at(-1).content).toMatch(/Outcome unknown/);
  expect(cutOff).toMatchObject({ reason: 'unknown-effect', error: expect.stringMatching(/shell-1" was cut off/) });
  expect(project.read('stuck')).toMatch(/^\d+\n$/);
  expect([ofClaude.reason, claude.calls().length]).toEqual(['unknown-effect', 1]);
  await untilGone(Number(project.read('stuck')), claude.calls()[0]!.pid);

  expect(stateFilesWith(new RegExp(SECRET), project)).toEqual([]);
  expect(JSON.stringify(model.requests.at(-1)!.body)).not.toContain(SECRET);
});

test('a dollar budget on a model without a price fails the run before its first step', async () => {
  const model = await startModel('Hi.');
  const steps = [{ write: { path: 'began', text: '' } }, { llm: { prompt: 'Hi.', model: '{{ config.model }}' } }];
  project.define({ id: 'priced', config: { model: 'dear' }, steps });
  const { json } = await project.pawl(['run', 'priced', '--budget', '1'], { env: model.env });
  expect(json).toMatchObject({ status: 'failed', error: expect.stringMatching(/price of "dear" is not known/) });
  expect([existsSync(project.path('began')), model.requests]).toEqual([false, []]);
});

test('the browser tool works in the tab of the run that holds the lease', async () => {
  const form = '<form method=post action=/post><input name=text><button>Post</button></form>';
  const [chrome, site] = await Promise.all([
    startChrome(),
    startSite({ '/': { html: form }, '/post': { html: '<h1>Posted</h1>' } }),
  ]);
  onTestFinished(async () => void (await Promise.all([chrome.close(), site.close()])));
  project.write('config/browser-targets.json', {
    targets: { club: { cdpPort: chrome.cdpPort, profile: chrome.profile } },
  });
  const model = await startModel((request) => {
    const actions = [
      { action: 'open', url: site.url },
      { action: 'fill', target: 'input', text: request.body.messages[0].content },
      { action: 'click', target: 'role=button[name="Post"]' },
    ];
    const action = actions[turnOf(request) - 1];
    return action ? calling(['browser', action]) : request.body.messages.at(-1).content;
  });
  project.define({
    id: 'post',
    platform: 'club',
    concurrency: 2,
    steps: [{ agent: { prompt: '{{ input }}', tools: ['browser'] } }],
  });
  const runs = await Promise.all(
    ['one', 'two'].map((text) => startRun(project, ['post', '-i', text], { env: model.env })),
  );
  for (const { output } of await Promise.all(runs.map(recordOf))) expect(output.text).toMatch(/heading "Posted"/);
  const visits = site.received().filter(({ path }) => path !== '/favicon.ico');
  expect(visits.map(({ path }) => path)).toEqual(['/', '/post', '/', '/post']);
  expect(visits.map(({ body }) => body).sort()).toEqual(['', '', 'text=one', 'text=two']);
});

test("the built worker reaches an MCP server, whose SDK lies outside the worker's bundle", async () => {
  const model = await startModel(calling(['counter__count', {}]), 'Done.');
  const command = ['node', fileURLToPath(new URL('support/counter-server.mjs', import.meta.url))];
  const tools = [{ mcp: 'counter', command, env: { UNIT: 'sheep' } }];
  project.define({ id: 'counts', steps: [{ agent: { prompt: 'Count.', tools } }] });
  const { json } = await project.pawl(['run', 'counts'], { env: model.env });
  expect(json.status, json.error).toBe('success');
  expect(model.requests.at(-1)!.body.messages.at(-1).content).toContain('1 sheep');
});
