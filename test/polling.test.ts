import { readdirSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { Pawl } from '../dist/client/index.js';
import { eventually } from './support/eventually.ts';
import { pollUntilQuiet, startPolling } from './support/polling.ts';
import { TestProject } from './support/project.ts';
import { startSite } from './support/site.ts';

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const site = await startSite({ '*': {} });
afterAll(() => Promise.all([pawl.close(), project.close(), site.close()]));

test('empty polls are counted, leave the real runs in the history, keep nothing, and are told of once', async () => {
  await project.up();
  const real = await startPolling(project, pawl, site, 1, '4s');
  expect(real[0]!.warnings).toEqual([expect.stringContaining('marked 3 items as done without acting')]);
  // It answers as ntfy does, or the notice would be sent again.
  site.on('POST /', { json: { id: 'm1', time: 1, event: 'message', topic: 'topic' } });
  project.write('config/notify.json', { ntfy: { url: `${site.url}/topic` } });
  const silence = await eventually(async () => (await pawl.schedules.list())[0]!.problem ?? false);
  expect(silence).toContain('Nothing new has come since');

  const before = (await pawl.status('poller')).state.quietRuns ?? 0;
  const { runCount, quietRuns, lastRun } = await pollUntilQuiet(pawl, before + 4);
  expect([await pawl.history('poller'), runCount]).toEqual([real, quietRuns! + 2]);
  expect((await project.pawl(['logs', 'poller'])).stdout).toContain('4 duplicate');

  const { client } = await project.connect();
  const idsOf = async (type: string) => {
    const ids = [];
    for await (const { workflowId } of client.workflow.list({ query: `WorkflowType = '${type}'` }))
      ids.push(workflowId);
    return ids.sort();
  };
  const kept = [...real, lastRun!].map(({ runId }) => runId);
  await eventually(
    async () => {
      expect(await idsOf('poller')).toEqual(kept);
      expect(await idsOf('pawl:slot')).toEqual(kept.map((runId) => `pawl:slot/${runId}`));
      expect(readdirSync(project.path('.pawl/runs'))).toHaveLength(3);
    },
    { intervalMs: 500, timeoutMs: 150_000 },
  );
  const notices = () => site.received('POST *').filter(({ body }) => body.includes('Nothing new has come since'));
  await eventually(() => notices().length > 0);
  expect([notices().length, (await idsOf('pawl:notice')).length]).toEqual([1, 1]);
});
