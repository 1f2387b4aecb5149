import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Pawl } from '../src/client/index.ts';
import { runFolder } from '../src/project/folder/run-files.ts';
import { describeIfExists } from '../src/project/temporal/keepers.ts';
import { prune } from '../src/worker/housekeeping/prune.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';

const DAY_MS = 86_400_000;

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const launch = { env: project.env, cwd: project.root };
let site: Site;

beforeAll(async () => {
  site = await startSite({ '/*': ({ path }) => ({ body: path.includes('large') ? path.repeat(3000) : path }) });
  await project.up();
});
afterAll(async () => {
  await pawl.close();
  await Promise.all([project.close(), site.close()]);
});

const get = (id: string, path: string) => ({ id, http: { url: site.url + path } });
const post = (id: string, path: string, once: unknown = true) => ({
  id,
  http: { url: site.url + path, method: 'POST' },
  once,
});
const valueFiles = () =>
  readdirSync(project.path('.pawl/values')).flatMap((name) =>
    name === 'users' ? [] : project.path(`.pawl/values/${name}`),
  );
const count = (path: string) => site.received(path).length;
const retry = async (runId: string, from?: string) => pawl.wait((await pawl.retry(runId, { ...launch, from })).runId);
const handleOf = async (runId: string) => (await project.connect()).client.workflow.getHandle(runId);
const states = async (runId: string) => (await pawl.steps(runId)).visits.map(({ step, state }) => `${step} ${state}`);

describe.concurrent('retry', () => {
  test('takes the edited definition, with the config and input of the run', async () => {
    const secret = get('read', '/a/read?key=${API_KEY}');
    const define = (last: object) =>
      project.define({ id: 'a', config: { word: '' }, steps: [secret, post('post', '/a/post'), last] });
    define({ id: 'end', fail: 'Not yet' });
    project.write('.env', 'API_KEY=not-for-the-journal\n');
    const first = await pawl.run('a', { ...launch, config: { word: 'w' }, input: 'i'.repeat(20_000) });
    await expect(retry(first.id)).rejects.toThrow(`pawl history ${first.id}`);
    await expect(retry(first.runId, 'raed')).rejects.toThrow('has no step "raed"');

    define({ id: 'mended', return: '{{ [steps.read.text, steps.post.text, config.word, size(input)] }}' });
    const { code, json } = await project.pawl(['retry', first.runId]);
    expect([code, json]).toMatchObject([0, { retryOf: first.runId, output: ['/a/read', '/a/post', 'w', 20_000] }]);
    expect([count('/a/read'), count('/a/post')]).toEqual([1, 1]);
    await retry(json.runId, 'read');
    await expect(retry(first.runId)).rejects.toThrow(`last as ${first.runId}+retry2`);
    expect([count('/a/read'), count('/a/post')]).toEqual([2, 1]);

    expect(await states(first.runId)).toEqual(['read done', 'post done', 'end failed']);
    expect(await states(json.runId)).toEqual(['read reused', 'post reused', 'mended done']);
    expect(JSON.stringify(await pawl.steps(first.runId))).toContain('key=${API_KEY}');
    expect((await pawl.runGraph(first.runId)).nodes.map(({ label }) => label)).toEqual([
      'start',
      'read',
      'post',
      'end',
    ]);
  });

  test('goes on from a run that was continued as new and then terminated', async () => {
    project.write('large.txt', 'x'.repeat(900_000));
    const items = {
      id: 'list',
      each: [...Array(20).keys()],
      steps: [{ id: 'load', read: { path: 'large.txt' } }, get('get', '/b/get')],
    };
    project.define({ id: 'b', steps: [items, { id: 'ok', approve: { text: 'Go on?' } }], result: 'ended' });
    const { runId } = await pawl.start('b', launch);
    await eventually(async () => (await pawl.steps(runId, { state: 'waiting' })).total === 1, { intervalMs: 300 });
    await expect(retry(runId)).rejects.toThrow('is still open');
    const handle = await handleOf(runId);
    const { raw, runId: execution } = await handle.describe();
    expect(execution).not.toBe(raw.workflowExecutionInfo!.firstRunId);
    await handle.terminate();
    expect(await pawl.steps(runId, { offset: -1 })).toMatchObject({
      total: 62,
      visits: [{ step: 'ok', state: 'stopped' }],
    });

    project.define({ id: 'b', steps: [items], result: '{{ size(steps.list) }}' });
    expect(await retry(runId)).toMatchObject({ status: 'success', output: 20 });
    expect(count('/b/get')).toBe(20);
  });

  test('runs an executor that was cut off only when it is named', async () => {
    site.on('/c/act', () => (count('/c/act') === 1 ? 'hold' : {}));
    const summary = JSON.stringify({ stepsCompleted: 1, stepsTotal: 1 });
    project.write('workflows/executors/c.mjs', `await fetch('${site.url}/c/act'); console.log('${summary}');`);
    project.write('workflows/c.json', { id: 'c', name: 'c', executor: 'executors/c.mjs', config: {} });
    const { runId } = await pawl.start('c', launch);
    await site.arrived('/c/act');
    await pawl.stopRun(runId, { now: true });
    await pawl.wait(runId);

    const held = await retry(runId);
    expect([held.reason, count('/c/act')]).toEqual(['unknown-effect', 1]);
    const from = /--from (\S+)`/.exec(held.error!)![1];
    expect([(await retry(held.runId, from)).status, count('/c/act')]).toEqual(['success', 2]);
  });
});

test('a start that the worker keeps failing names the run, the cause and the next step', async () => {
  project.define({ id: 'stuck', steps: [{ return: 1 }] });
  const { client } = await project.connect();
  const [namespace, workflowId] = ['default', 'stuck/k'];
  await client.workflowService.startWorkflowExecution({
    namespace,
    workflowId,
    requestId: workflowId,
    workflowType: { name: 'stuck' },
    taskQueue: { name: 'pawl' },
    workflowTaskTimeout: { seconds: 1 } as any,
    input: { payloads: [{ metadata: { encoding: Buffer.from('from-the-future') } }] },
  });
  await expect(pawl.start('stuck', { ...launch, key: 'k' })).rejects.toMatchObject({
    code: 'environment',
    message: expect.stringMatching(/Run stuck\/k is open.*from-the-future.*worker\.log.*pawl stop stuck\/k/s),
  });
  await client.workflow.getHandle(workflowId).terminate();
});

test('housekeeping removes what only forgotten runs needed', async () => {
  const temporal = await project.connect();
  const forget = async (workflowId: string) => {
    await temporal.client.workflowService.deleteWorkflowExecution({
      namespace: 'default',
      workflowExecution: { workflowId },
    });
    const query = `WorkflowId = '${workflowId}'`;
    await eventually(async () => !(await describeIfExists(temporal.client, workflowId)), { intervalMs: 300 });
    await eventually(async () => (await temporal.client.workflow.count(query)).count === 0, { intervalMs: 300 });
  };
  const pruneLater = () => prune(project, temporal, Date.now() + 100 * DAY_MS);
  const holds = (text: string) => valueFiles().some((file) => readFileSync(file, 'utf8').includes(text));

  project.define({
    id: 'gone',
    steps: [
      get('get', '/large/litter'),
      post('post', '/gone'),
      { write: { path: 'gone.txt', text: 'line\n', append: true } },
    ],
    result: 'ended',
  });
  project.define({
    id: 'kept',
    steps: [post('post', '/large/receipt', { key: 'for-good' }), get('get', '/large/output')],
    result: {
      text: '{{ steps.get.text }}',
      sizes: '{{ [size(steps.post.text), previous == null ? 0 : size(previous.text)] }}',
    },
  });
  project.define({ id: 'retried', steps: [post('post', '/retried'), { fail: 'Not yet' }] });
  project.define({
    id: 'open',
    steps: [get('get', '/large/open'), { wait: { signal: 'go' } }],
    result: '{{ size(steps.get.text) }}',
  });
  const [gone, kept, retried] = await Promise.all(['gone', 'kept', 'retried'].map((id) => pawl.run(id, launch)));
  const [second, open] = await Promise.all([retry(retried!.runId), pawl.start('open', launch)]);
  await eventually(async () => (await pawl.steps(open.runId, { state: 'waiting' })).total === 1);
  await Promise.all([gone, kept, retried].map((record) => forget(record!.runId)));
  expect(await prune(project, temporal)).toEqual({ runs: 0, keys: 0, appends: 0, values: 0 });

  project.write('.pawl/namespaces/another', '');
  expect(await pruneLater()).toEqual({ runs: 0, keys: 0, appends: 0, values: 0 });
  rmSync(project.path('.pawl/namespaces/another'));
  project.write('.pawl/values/users/another-namespace', '');
  expect(await pruneLater()).toEqual({ runs: 3, keys: 1, appends: 1, values: 0 });
  rmSync(project.path('.pawl/values/users/another-namespace'));
  await pruneLater();
  expect(['/large/litter', '/large/open'].map(holds)).toEqual([false, true]);
  expect([gone!, second].map(({ runId }) => existsSync(runFolder(project, runId)))).toEqual([false, true]);
  await eventually(async () => (await pawl.ledger.list('runs')).every(({ runId }) => runId !== gone!.runId));

  // So that nothing is served from the worker's memory.
  await project.kill('worker');
  await pawl.signal(open.runId, 'go');
  expect((await pawl.wait(open.runId)).output).toBe(33_000);
  expect((await pawl.run('kept', launch)).output).toMatchObject({ sizes: [42_000, 39_000] });
  await retry(second.runId);
  expect([count('/large/receipt'), count('/retried')]).toEqual([1, 1]);
});

test('a backup brings back the ledger and an open run, in its directory; and a worker prunes by itself', async () => {
  mkdirSync(project.path('elsewhere'));
  const steps = [
    post('post', '/large/backup', { key: 'k' }),
    { approve: { text: 'Restored?' } },
    { id: 'pwd', exec: ['pwd'] },
  ];
  project.define({ id: 'saved', steps, result: '{{ [size(steps.post.text), steps.pwd.stdout.trim()] }}' });
  const { runId } = await pawl.start('saved', { ...launch, cwd: project.path('elsewhere') });
  const item = await eventually(async () => (await pawl.inbox()).find((item) => item.runId === runId) ?? null);
  project.write('.pawl/runs/long-forgotten/log.jsonl', '');
  const longAgo = new Date(Date.now() - 100 * DAY_MS);
  for (const path of ['runs/long-forgotten', 'pruned.json']) utimesSync(join(project.stateDir, path), longAgo, longAgo);

  await project.pawl(['down']);
  const shell = (line: string) => project.start('sh', ['-ec', line], { env: { PATH: '/usr/bin:/bin' } }).done;
  expect((await shell('tar -czf backup.tgz --exclude=.pawl/supervisor .pawl')).code).toBe(0);
  expect((await shell('rm -rf .pawl; tar -xzf backup.tgz')).code).toBe(0);
  await project.pawl(['up', '--go-on']);

  await pawl.approve(item.id);
  expect((await pawl.wait(runId)).output).toEqual([39_000, project.path('elsewhere')]);
  expect(await pawl.ledger.list('saved')).toMatchObject([{ key: 'k', state: 'done' }]);
  expect(count('/large/backup')).toBe(1);
  await eventually(() => !existsSync(project.path('.pawl/runs/long-forgotten')));
});

test('a damaged receipt fails its step, and `stop --now` ends a run that the ledger never answers', async () => {
  const damage = (...texts: string[]) => {
    for (const file of valueFiles()) {
      if (texts.every((text) => readFileSync(file, 'utf8').includes(text))) writeFileSync(file, 'garbage');
    }
  };
  for (const id of ['damaged', 'mute'])
    project.define({ id, steps: [post('post', `/large/${id}`, { key: 'k' })], result: 'ended' });
  await Promise.all([pawl.run('damaged', launch), pawl.run('mute', launch)]);
  damage('/large/damaged');
  // Its memo can still be read, but its history cannot be replayed.
  damage('/large/mute', '"kind":"settle"');
  await project.kill('worker');

  const mute = await pawl.start('mute', launch);
  await eventually(async () => (await pawl.steps(mute.runId)).total === 1);
  await pawl.stopRun(mute.runId, { now: true });
  const { status, error } = await pawl.run('damaged', launch);
  expect([status, error]).toEqual(['failed', expect.stringMatching(/ledger cannot be used.*is damaged/)]);
  expect((await pawl.wait(mute.runId)).reason).toBe('stopped');
  expect([count('/large/damaged'), count('/large/mute')]).toEqual([1, 1]);
});
