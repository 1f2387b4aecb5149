import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pawl } from '../../src/client/index.ts';
import { startSite } from '../../test/support/site.ts';
import { alternate, type Measure, timed } from '../measure.ts';
import { builtPawl, VersionProject } from '../released.ts';
import { residentBytes } from '../resident-memory.ts';

/** The last commit that had no events. */
const BEFORE_EVENTS = '2e38097';

/** From sending a webhook's request, or from calling `start`, until the run's first step reaches a site. */
export const webhook: Measure = async (lab) => {
  const project = lab.project();
  const site = lab.own(await startSite({ '/first': {} }));
  project.write('.env', 'HOOK_SECRET=only-for-the-benchmark\n');
  const steps = [{ http: { url: `${site.url}/first` } }];
  project.define({ id: 'hooked', on: { webhook: { secret: '${HOOK_SECRET}' } }, steps });
  await project.up();
  const pawl = lab.own(new Pawl({ project: project.root }));
  const [{ url } = {}] = await pawl.schedules.apply();
  assert(url);

  const untilFirstStep = (start: () => Promise<{ runId: string }>) => async () => {
    const reached = site.arrived('/first', site.received('/first').length + 1);
    const [ms, { runId }] = await Promise.all([timed(() => reached), start()]);
    assert.equal((await pawl.wait(runId)).status, 'success');
    return ms;
  };
  const { hook, client } = await alternate(lab.rounds(31), {
    client: untilFirstStep(() => pawl.start('hooked', { input: {}, env: project.env, cwd: project.root })),
    hook: untilFirstStep(async () => {
      const headers = { authorization: 'Bearer only-for-the-benchmark', 'idempotency-key': randomUUID() };
      return (await fetch(url, { method: 'POST', headers, body: '{}' })).json() as Promise<{ runId: string }>;
    }),
  });
  const what = "From a webhook to its run's first step";
  return [{ what, amount: hook, against: 'a start through the client', againstAmount: client, target: 1.5 }];
};

/** Both sides have run one workflow of one step, and then rested. */
export const unapplied: Measure = async (lab) => {
  const projects = [new VersionProject(), new VersionProject(builtPawl(BEFORE_EVENTS))].map((each) => lab.own(each));
  const supervisors = [];
  for (const project of projects) {
    project.define({ id: 'one', steps: [{ read: { path: project.write('small.txt', 'A small file.\n') } }] });
    await (await project.runner(lab))('one');
    supervisors.push((await project.up()).supervisorPid);
  }
  await sleep(lab.size(30_000, 100));
  const [amount = 0, againstAmount = 0] = await Promise.all(supervisors.map((pid) => residentBytes([pid])));
  const what = 'Idle memory with no event applied';
  return [{ what, amount, against: 'the last commit without events', againstAmount, unit: 'bytes', target: 1.05 }];
};
