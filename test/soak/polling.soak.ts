/** @module-tag soak */
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Pawl } from '../../dist/client/index.js';
import { pollUntilQuiet, startPolling } from '../support/polling.ts';
import { TestProject } from '../support/project.ts';
import { startSite } from '../support/site.ts';

const POLLS = 1000;
/** A tenth of what a run that is kept takes. */
const MOST_BYTES_A_POLL = 8400;

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const site = await startSite({ '*': {} });
afterAll(() => Promise.all([pawl.close(), project.close(), site.close()]));

const stateBytes = () =>
  readdirSync(project.stateDir, { recursive: true, encoding: 'utf8' })
    .map((name) => statSync(join(project.stateDir, name), { throwIfNoEntry: false })?.size ?? 0)
    .reduce((sum, size) => sum + size);

test('after 1,000 empty polls the history has the real runs, and the state folder has hardly grown', async () => {
  await project.up();
  // A full history makes each poll as costly as it gets.
  const real = await startPolling(project, pawl, site, 29);
  const { quietRuns: first = 0 } = await pollUntilQuiet(pawl, 1);
  const before = stateBytes();
  const { quietRuns = 0 } = await pollUntilQuiet(pawl, first + POLLS);
  const bytesAPoll = (stateBytes() - before) / (quietRuns - first);
  console.log(`${quietRuns - first} empty polls took ${Math.round(bytesAPoll)} bytes each.`);
  expect(await pawl.history('poller')).toEqual(real);
  expect(bytesAPoll).toBeLessThanOrEqual(MOST_BYTES_A_POLL);
});
