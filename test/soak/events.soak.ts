/** @module-tag soak */
import { afterAll, test } from 'vitest';
import { Pawl } from '../../dist/client/index.js';
import { TestProject } from '../support/project.ts';
import { startSite } from '../support/site.ts';
import { SECRET, sendThroughKills } from '../support/webhooks.ts';

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const site = await startSite({ '*': {} });
afterAll(() => Promise.all([pawl.close(), project.close(), site.close()]));

test('of 500 signed events, each sent twice through 12 kills, each runs exactly once', async () => {
  project.write('.env', `HOOK_SECRET=${SECRET}\n`);
  await project.up();
  const { errors } = await sendThroughKills(project, pawl, site, 500, 12);
  console.log(`The sender tried again after ${errors} errors.`);
});
