/** @module-tag soak */
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Pawl } from '../../dist/client/index.js';
import { runFolder } from '../../src/project/folder/run-files.ts';
import { TestProject } from '../support/project.ts';

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
afterAll(() => Promise.all([pawl.close(), project.close()]));

test('a `goto` loop that only computes keeps the start and the end of its journal, and no more', async () => {
  project.define({
    id: 'spin',
    steps: [
      { id: 'first', set: { n: 0 } },
      { id: 'again', set: { n: '{{ vars.n + 1 }}', filler: 'x'.repeat(1000) } },
      { if: '{{ vars.n < 30000 }}', goto: 'again' },
      { id: 'last', set: { n: 0 } },
    ],
  });
  const { runId } = (await project.pawl(['start', 'spin'])).json;
  expect((await project.pawl(['wait', runId])).json).toMatchObject({ status: 'success' });

  const folder = runFolder(project, runId);
  const parts = readdirSync(folder).filter((file) => file.startsWith('steps'));
  const megabytes = parts.reduce((sum, file) => sum + statSync(join(folder, file)).size / 2 ** 20, 0);
  expect(megabytes).toBeLessThan(13);
  const [start, end] = [await pawl.steps(runId, { limit: 1 }), await pawl.steps(runId, { offset: -1 })];
  expect([start.visits[0].step, end.visits[0].step, end.abridged]).toEqual(['first', 'last', true]);
});
