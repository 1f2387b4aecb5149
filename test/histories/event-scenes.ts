import assert from 'node:assert/strict';
import { Pawl } from '../../src/client/index.ts';
import { eventually } from '../support/eventually.ts';
import { startNtfy } from '../support/ntfy.ts';
import type { TestProject } from '../support/project.ts';
import type { Site } from '../support/site.ts';
import { SECRET, send } from '../support/webhooks.ts';

/** Doubts, events, schedules and notices. Yields the workflow IDs to record, by name. */
export async function playEventScenes(project: TestProject, site: Site): Promise<Record<string, string>> {
  const pawl = new Pawl({ project: project.root });
  const launch = { env: project.env, cwd: project.root };
  const { client } = await project.connect();
  const firstOf = (type: string) =>
    eventually(async () => {
      for await (const { workflowId } of client.workflow.list({ query: `WorkflowType = '${type}'` })) return workflowId;
      return false;
    });
  const ntfy = await startNtfy();

  try {
    const post = { http: { url: `${site.url}/lost`, method: 'POST', json: { text: 'Words that only this post has' } } };
    site.on('POST /lost', { status: 504 });
    site.on('/wall', () => ({
      html: site
        .received('/lost')
        .map(({ json }) => `<p>${json.text}</p>`)
        .join(''),
    }));
    project.define({ id: 'proved', steps: [{ ...post, once: { proof: `${site.url}/wall` } }] });
    project.define({ id: 'doubted', steps: [post] });
    const [proved, doubted] = [await pawl.run('proved', launch), await pawl.run('doubted', launch)];
    assert.deepEqual([proved.status, doubted.reason], ['success', 'unknown-effect']);

    project.write('.env', `HOOK_SECRET=${SECRET}\n`);
    project.write('config/notify.json', { ntfy: { url: `${ntfy.url}/recorded-histories-of-pawl` } });
    const on = { webhook: { secret: '${HOOK_SECRET}' } };
    project.define({ id: 'hooked', on, concurrency: 1, steps: [{ approve: { text: '{{ input.text }}' } }] });
    const [{ url = '' } = {}] = await pawl.schedules.apply(['hooked']);
    const keys = ['first', 'queued'];
    for (const key of keys) await send(url, key, { authorization: `Bearer ${SECRET}`, 'idempotency-key': key });
    const notice = await firstOf('pawl:notice');
    for (const key of keys) {
      await pawl.approve(await eventually(async () => (await pawl.inbox()).find(({ text }) => text === key) ?? false));
      assert.equal((await pawl.wait(`hooked/hook-${key}`)).status, 'success');
    }

    project.define({ id: 'timed', schedule: { every: '2s' }, steps: [{ write: { path: 'timed.txt', text: 'Now.' } }] });
    await pawl.schedules.apply(['timed']);
    const [scheduled] = await eventually(async () => pawl.history('timed').then((runs) => runs.length > 0 && runs));
    await pawl.schedules.remove('timed');

    return {
      'run-proved': proved.runId,
      'run-doubted': doubted.runId,
      'run-queued': 'hooked/hook-queued',
      'run-scheduled': scheduled!.runId,
      slot: `pawl:slot/${scheduled!.runId}`,
      queue: 'pawl:queue/hooked',
      notice,
      courier: 'pawl:courier',
    };
  } finally {
    await Promise.all([ntfy.close(), pawl.close()]);
  }
}
