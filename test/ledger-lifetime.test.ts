import { expect, onTestFinished, test } from 'vitest';
import { SERVER_FLAGS } from '../src/worker/supervisor/server-flags.ts';
import { freePort } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { startSite } from './support/site.ts';

async function postingProject(env: Record<string, string>) {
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
