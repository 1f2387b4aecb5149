/** @module-tag soak */
import { execFileSync } from 'node:child_process';
import { request } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { Pawl } from '../../dist/client/index.js';
import { TestProject } from '../support/project.ts';
import { startSite } from '../support/site.ts';
import { SECRET, sendThroughKills, signed } from '../support/webhooks.ts';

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

test('a flood of endless bodies is refused under a cap on memory, while another run goes on', async () => {
  const on = { webhook: { secret: '${HOOK_SECRET}', signature: 'standard' } };
  project.define({ id: 'flooded', on, steps: [{ http: { url: `${site.url}/flooded` } }] });
  project.define({ id: 'beside', steps: Array(10).fill({ http: { url: `${site.url}/beside`, method: 'POST' } }) });
  const url = (await pawl.schedules.apply(['flooded']))[0]!.url!;
  const { workerPid } = await project.up();
  const megabytes = () => Number(execFileSync('ps', ['-o', 'rss=', '-p', `${workerPid}`], { encoding: 'utf8' })) / 1024;
  const before = megabytes();
  let [peak, refused] = [before, 0];
  const watch = setInterval(() => (peak = Math.max(peak, megabytes())), 200);

  const chunk = Buffer.alloc(2 ** 16);
  const flood = Array.from({ length: 100 }, async () => {
    for (; refused < 3000; refused++) {
      const endless = request(url, { method: 'POST', headers: signed('a', '') });
      const pour = () => void (endless.destroyed || endless.write(chunk, pour));
      endless.on('error', () => {}).on('response', () => endless.destroy());
      pour();
      await new Promise((resolve) => endless.on('close', resolve));
    }
  });
  const { status } = await pawl.run('beside', { env: project.env, cwd: project.root });
  await Promise.all(flood);
  clearInterval(watch);
  console.log(`Under ${refused} endless bodies the worker grew by ${Math.round(peak - before)} MB.`);
  expect([status, site.received('/flooded').length, (await project.up()).workerPid]).toEqual(['success', 0, workerPid]);
  expect(peak - before).toBeLessThan(200);
});
