import { join } from 'node:path';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';
import { projectAndSite } from './support/project-and-site.ts';

Runtime.install({ logger: new DefaultLogger('ERROR') });

const { project, json, post } = projectAndSite();

/*
 * When a local activity outlasts its workflow task, a replay hands over results together that had come one by one.
 * It does the same throughout if their markers do not say when they came.
 */
test('a run replays, however the results of its local activities are grouped', async () => {
  const steps = [
    { exec: ['sleep', '0.0{{ item * 7 % 10 }}'], idempotent: true, timeout: '30s' },
    { http: post('/posts'), once: true },
  ];
  const each = Array.from({ length: 12 }, (_, index) => index);
  project.define({ id: 'many', steps: [{ each, concurrency: 6, dedup: { store: 'many', key: '{{ item }}' }, steps }] });
  const { runId, status } = await json('run', 'many');
  const history = await (await project.connect()).client.workflow.getHandle(runId).fetchHistory();

  const markers = history.events!.flatMap(
    (event) => event.markerRecordedEventAttributes?.details?.data?.payloads ?? [],
  );
  for (const marker of markers) {
    const { activation_index, ...rest } = JSON.parse(Buffer.from(marker.data!).toString());
    expect(activation_index).toBeTypeOf('number');
    marker.data = Buffer.from(JSON.stringify(rest));
  }
  expect([status, markers.length > each.length]).toEqual(['success', true]);
  const workflowBundle = { codePath: join(packageRoot, 'dist/workflow-bundle.js') };
  const sinks = { runLog: { append: { fn() {} }, itemize: { fn() {} }, draw: { fn() {} } } };
  await Worker.runReplayHistory({ workflowBundle, sinks }, history, runId);
});
