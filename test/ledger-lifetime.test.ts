import { expect, onTestFinished, test } from 'vitest';
import { SERVER_FLAGS } from '../src/worker/supervisor/server-flags.ts';
import { freePort } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { startSite } from './support/site.ts';

async function postingProject(env = {}) {
  const project = new TestProject({ env });
  const site = await startSite({ '*': {} });
  onTestFinished(async () => void (await Promise.all([project.close(), site.close()])));
  const post = { id: 'post', http: { url: `${site.url}/post`, method: 'POST', body: '{{ item }}' }, once: true };
  project.define({
    id: 'post',
    steps: [{ each: '{{ input }}', dedup: { store: 's', key: '{{ item }}' }, steps: [post] }],
  });
  return { project, posted: () => site.received('/post').map(({ body }) => body) };
}

test('a key is remembered after its run has passed retention, even in the same namespace', async () => {
  const port = await freePort();
  const { project, posted } = await postingProject({
    TEMPORAL_ADDRESS: `127.0.0.1:${port}`,
    TEMPORAL_NAMESPACE: 'brief',
  });
  const temporal = (...args: string[]) => project.start(process.env.PAWL_TEMPORAL_BIN!, args).done;
  const quickToForget = ['system.namespaceMinRetentionLocal="1s"', 'history.retentionTimerJitterDuration="1ms"'];
  const flags = [...SERVER_FLAGS, ...quickToForget.flatMap((value) => ['--dynamic-config-value', value])];
  void temporal(
    'server',
    'start-dev',
    '--headless',
    '--ip',
    '127.0.0.1',
    '--port',
    `${port}`,
    '-f',
    'brief.db',
    ...flags,
  );
  await eventually(
    async () => (await temporal('operator', 'namespace', 'create', '-n', 'brief', '--retention', '5s')).code === 0,
  );

  const first = await project.pawl(['run', 'post', '--input', '["a"]']);
  expect(first.code, first.stderr).toBe(0);
  const describeRun = () => temporal('workflow', 'describe', '--workflow-id', first.json.runId);
  await eventually(async () => expect((await describeRun()).stderr).toMatch(/not found/), { intervalMs: 500 });

  expect((await project.pawl(['run', 'post', '--input', '["a", "b"]'])).code).toBe(0);
  expect(posted()).toEqual(['a', 'b']);
});

test('300 runs parked at approvals hold no activity and no workflow task, and a new run passes them', {
  tags: 'soak',
  timeout: 400_000,
}, async () => {
  const { project, posted } = await postingProject();
  project.define({ id: 'parked', steps: [{ approve: { text: 'draft' } }] });
  const { client } = await project.connect();
  const parked = [];
  for (let batch = 0; batch < 15; batch++) {
    const started = Array.from({ length: 20 }, async (_, n) => {
      const handle = await client.workflow.start('parked', { taskQueue: 'pawl', workflowId: `parked/${batch}-${n}` });
      await eventually(async () => (await handle.describe()).memo?.pawl !== undefined, { intervalMs: 250 });
      return handle;
    });
    parked.push(...(await Promise.all(started)));
  }
  const look = async () =>
    (await Promise.all(parked.map((handle) => handle.describe()))).map(({ raw, historyLength }) => ({
      historyLength,
      pending: raw.pendingActivities!.length + (raw.pendingWorkflowTask ? 1 : 0),
    }));
  const before = await look();

  expect((await project.pawl(['run', 'post', '--input', '["a"]'])).code).toBe(0);
  expect(posted()).toEqual(['a']);
  expect(await look()).toEqual(before.map(({ historyLength }) => ({ historyLength, pending: 0 })));
  expect((await project.pawl(['inbox'])).json).toHaveLength(300);
});
