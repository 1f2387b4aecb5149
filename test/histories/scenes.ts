import assert from 'node:assert/strict';
import { readLease } from '../../src/project/temporal/leases.ts';
import { eventually } from '../support/eventually.ts';
import type { Stage, Takes } from './stage.ts';

/** Takes runs and their keepers down their main paths. */
export async function playScenes({ project, site }: Stage): Promise<Takes> {
  const temporal = await project.connect();
  const { client, ledger } = temporal;
  const post = (path: string) => ({ http: { url: `${site.url}${path}`, method: 'POST' } });
  const start = (id: string, workflowId = id) => client.workflow.start(id, { workflowId, taskQueue: 'pawl' });
  const progress = (runId: string) => client.workflow.getHandle(runId).query<any>('status');
  const ends = async (runId: string, status: string) => {
    const { json, stdout } = await project.pawl(['wait', runId]);
    assert.equal(json.status, status, stdout);
  };

  project.define({
    id: 'flow',
    steps: [
      { id: 'names', each: ['a', 'b', 'c'], concurrency: 2, steps: [post('/name/{{ item }}')] },
      { parallel: { timer: [{ wait: '200ms' }], signal: [{ wait: { signal: 'go', timeout: '1h' } }] } },
      { write: { path: 'names.json', json: '{{ size(steps.names) }}' }, idempotent: true },
      { shell: 'exit 1', retry: { attempts: 2, delay: '100ms' }, onError: [{ read: { path: 'names.json' } }] },
    ],
  });
  const flow = await start('flow');
  await eventually(async () => (await progress('flow')).status === 'waiting');
  await flow.signal('go', { n: 1 });
  await ends('flow', 'success');

  site.on('/post/unclear', { status: 500 });
  project.define({
    id: 'once',
    steps: [
      {
        each: ['posted', 'unclear', 'rejected'],
        dedup: { store: 'posts', key: '{{ item }}' },
        steps: [
          { approve: { text: '{{ item }}' } },
          { ...post('/post/{{ item }}'), once: { settle: '100ms' }, rate: { name: 'posts', gap: '1s' } },
        ],
      },
    ],
  });
  const once = await start('once');
  await eventually(async () => (await progress('once')).inbox.length === 3);
  for (const { id, text } of (await progress('once')).inbox) {
    await once.executeUpdate('answer', { args: [id, { kind: text === 'rejected' ? 'reject' : 'approve' }] });
  }
  await ends('once', 'partial');

  site.on('/held', 'hold');
  project.write('config/browser-targets.json', { targets: { x: { cdpPort: 1, profile: 'profile' } } });
  const executor = project.write('held.mjs', `await fetch('${site.url}/held');`);
  project.define({ id: 'leased', executor, platform: 'x', concurrency: null });
  const holder = await start('leased', 'holder');
  await site.arrived('/held');
  await start('leased', 'waiter');
  await eventually(async () => (await readLease(temporal, 'profile')).length === 2);
  await holder.terminate();
  await site.arrived('/held', 2);
  await project.pawl(['stop', 'leased', '--now']);
  await ends('waiter', 'partial');
  await start('leased', 'refused').then((run) => assert.rejects(run.result()));
  await project.pawl(['reset', 'leased']);

  project.define({ id: 'failed', steps: [{ fail: 'No.' }], notify: [post('/notice')] });
  await start('failed');
  await ends('failed', 'failed');

  project.define({
    id: 'continued',
    steps: [
      { set: { n: 0 } },
      {
        parallel: {
          waiting: [{ wait: '30d' }],
          counting: [
            { id: 'again', ...post('/count') },
            { set: { n: '{{ vars.n + 1 }}' } },
            { if: '{{ vars.n < 350 }}', goto: 'again' },
            post('/counted'),
          ],
        },
      },
    ],
  });
  await start('continued');
  await site.arrived('/counted');
  await client.workflow.getHandle('continued').cancel();
  await ends('continued', 'partial');

  const recordings: Takes = {
    definition: 'pawl:definition/leased',
    lease: 'pawl:lease/profile',
  };
  for (const runId of ['flow', 'once', 'waiter', 'refused', 'failed', 'continued']) {
    recordings[`run-${runId}`] = runId;
  }
  for await (const { workflowId } of ledger.workflow.list()) {
    const name = /^pawl:(dedup\/posts\/posted|once\/posts\/[a-z]+|rate)/.exec(workflowId)?.[1];
    if (name) recordings[`ledger-${name.replace('/posts/', '-')}`] = [ledger, workflowId];
  }
  return recordings;
}
