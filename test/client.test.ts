import { resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Pawl } from '../dist/client/index.js';
import { changeDefinitionTogether } from '../src/project/temporal/definition-state.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const { env } = project;

// Through the CLI, so that the worker has the project's environment and not this process's.
beforeAll(() => project.up());
afterAll(async () => {
  await pawl.close();
  await project.close();
});

test('the example script triggers a run through the package', async () => {
  project.define({ id: 'double', config: { n: 1 }, steps: [{ set: { n: '{{ config.n * 2 }}' } }] });
  const args = [resolve('node_modules/tsx/dist/cli.mjs'), resolve('examples/trigger-run.ts'), 'double', '{"n": 21}'];
  expect(await project.start('node', args).done).toMatchObject({ code: 0, json: { n: 42 } });
});

test('starts that race with one key make one run, which later ones join', async () => {
  project.define({ id: 'order', steps: [{ write: { path: 'orders', text: 'x', append: true } }] });
  const run = () => pawl.run('order', { key: '17', env, cwd: project.root });
  const [first, ...others] = await Promise.all(Array.from({ length: 8 }, run));

  expect(first).toMatchObject({ runId: 'order/17', status: 'success' });
  expect(others).toEqual(others.map(() => first));
  expect(await pawl.start('order', { key: '17', env })).toEqual({ id: 'order', runId: 'order/17', joined: true });
  expect(project.read('orders')).toBe('x');
});

test('a refusal has a code that tells why', async () => {
  project.define({ id: 'single', concurrency: 1, steps: [{ wait: '1h' }] });
  await pawl.start('single', { env });
  await expect(pawl.start('single', { env })).rejects.toMatchObject({ code: 'busy' });
  await pawl.stop('single');
  await expect(pawl.start('single', { env })).rejects.toMatchObject({ code: 'stopped' });
});

test('starts that race fill `concurrency` exactly, and runs that end together are each recorded once', async () => {
  project.define({ id: 'crowd', concurrency: 5, steps: [{ wait: '1h' }] });
  const starts = await Promise.allSettled(Array.from({ length: 12 }, () => pawl.start('crowd', { env })));
  const admitted = starts.flatMap((start) => (start.status === 'fulfilled' ? start.value.runId : []));
  const refusals = starts.flatMap((start) => (start.status === 'rejected' ? start.reason.code : []));
  expect(refusals).toEqual(Array(7).fill('busy'));

  await pawl.stop('crowd');
  await Promise.all(admitted.map((runId) => pawl.wait(runId)));
  const { state } = await pawl.status('crowd');
  expect(state.runCount).toBe(5);
  expect(state.history.map(({ runId }) => runId).sort()).toEqual(admitted.sort());
});

test('admissions that share an update are judged in their order', async () => {
  const temporal = await project.connect();
  const admit = (chain: string) => {
    const run = { runId: chain, chain, startedAt: new Date().toISOString() };
    return changeDefinitionTogether(temporal, 'shared', { kind: 'admit', run, concurrency: 2, mirrored: false });
  };
  const replies = await Promise.all(['a', 'b', 'c'].map(admit));
  expect(replies.map(({ memo }) => memo.running.map(({ chain }) => chain).join())).toEqual(['a,b', 'a,b', 'a,b']);
});

test('a key joins a failed run too', async () => {
  project.define({ id: 'doomed', steps: [{ fail: 'no' }] });
  const first = await pawl.run('doomed', { key: 'k', env });
  expect(first.status).toBe('failed');
  expect(await pawl.run('doomed', { key: 'k', env })).toEqual(first);
});

test('history has the large outputs that status leaves out', async () => {
  project.define({ id: 'large', steps: [{ return: '{{ input }}' }] });
  const input = 'x'.repeat(50_000);
  await pawl.run('large', { input, env });
  expect((await pawl.status('large')).state.lastRun).toMatchObject({ output: null, outputOmitted: true });
  const [record] = await pawl.history('large');
  expect(record.output).toBe(input);
  expect(record).not.toHaveProperty('outputOmitted');
});

test('of answers that race, one counts', async () => {
  project.define({ id: 'gate', steps: [{ approve: { text: 'draft' } }] });
  const { runId } = await pawl.start('gate', { env });
  const item = await eventually(async () => (await pawl.progress(runId)).inbox[0] ?? false);
  const texts = ['a', 'b', 'c', 'd'];
  const outcomes = await Promise.all(
    texts.map((text) =>
      pawl.approve(item, { text }).then(
        () => 'counted',
        ({ code }) => code,
      ),
    ),
  );

  expect(outcomes.toSorted()).toEqual(['counted', ...Array(3).fill('already-settled')].toSorted());
  expect((await pawl.wait(runId)).output).toEqual({ approved: true, text: texts[outcomes.indexOf('counted')] });
});

test('aborting or closing ends the waiting, not the run', async () => {
  project.define({ id: 'parked', steps: [{ wait: { signal: 'go' } }] });
  const { runId } = await pawl.start('parked', { env });
  await expect(pawl.wait(runId, { signal: AbortSignal.timeout(100) })).rejects.toMatchObject({ name: 'TimeoutError' });

  const other = new Pawl({ project: project.root });
  const following = async () => {
    for await (const _ of other.logs(runId, { follow: true })) await other.close();
  };
  await expect(following()).rejects.toThrow('closed');

  await pawl.signal(runId, 'go', 5);
  expect(await pawl.wait(runId)).toMatchObject({ status: 'success', output: 5 });
});
