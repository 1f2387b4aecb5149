import { renameSync, rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { startRun, untilDoing } from './support/runs.ts';
import { type Site, startSite } from './support/site.ts';

let site: Site;
const projects: TestProject[] = [];
beforeAll(async () => {
  site = await startSite({ '/*': {} });
});
afterAll(() => Promise.all([site, ...projects].map((each) => each.close())));

function newProject() {
  const project = new TestProject();
  projects.push(project);
  return project;
}

async function sh(project: TestProject, script: string, ...args: string[]) {
  const { code, stderr } = await project.start('sh', ['-ec', script, 'sh', ...args]).done;
  expect(code, stderr).toBe(0);
}

const post = (path: string, more = {}) => ({
  http: { url: site.url + path, method: 'POST', body: '{{ run.id }}' },
  ...more,
});
const posts = (path: string) => site.received(`POST ${path}`);
const signal = async (project: TestProject, runId: string) =>
  (await project.connect()).client.workflow.getHandle(runId).signal('go');

test.concurrent('a copy does nothing until its user says so, and a project that was moved goes on', async () => {
  const [original, copy, moved] = [newProject(), newProject(), newProject()];
  original.define({ id: 'tick', schedule: { every: '2s' }, steps: [post('/tick')] });
  const note = { write: { path: 'note.txt', text: 'Here.' } };
  original.define({ id: 'open', concurrency: 2, steps: [{ wait: { signal: 'go' } }, post('/open'), note] });
  const [runId, other] = [await startRun(original, ['open']), 'open/other'];
  await startRun(original, ['open', '--key', 'other']);
  await original.pawl(['schedule', 'apply']);
  await site.arrived('/tick');
  await original.pawl(['down']);
  await sh(original, 'cp -r . "$1"', copy.root);
  rmSync(moved.root, { recursive: true });
  renameSync(original.root, moved.root);

  const [listed, listedMoved] = await Promise.all([copy.pawl(['list']), moved.pawl(['list'])]);
  expect(listed.json).toContainEqual(expect.objectContaining({ id: 'open', status: 'running' }));
  expect([listed.stderr, listedMoved.stderr]).toEqual([expect.stringContaining('`pawl up --go-on`'), '']);
  await Promise.all([signal(copy, runId), signal(copy, other), signal(moved, runId)]);
  const [run, worker, summary, doctor, stop, ended] = await Promise.all([
    ...[['run', 'tick'], ['worker'], ['summary'], ['doctor'], ['stop', other]].map((args) => copy.pawl(args)),
    moved.pawl(['wait', runId]),
  ]);
  for (const refused of [run!, worker!])
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('is a copy')]);
  for (const told of [summary!, doctor!]) expect(told.stdout).toContain('`pawl up --go-on`');
  expect([stop!.code, ended!.json.status]).toEqual([0, 'success']);
  await site.arrived('/tick', posts('/tick').length + 2);
  await Promise.all([moved.pawl(['down']), copy.pawl(['down'])]);
  expect((await copy.pawl(['up'])).json.standby).toContain('is a copy');
  expect(posts('/open')).toHaveLength(1);

  const [ticks, saidAt] = [posts('/tick').length, Date.now()];
  expect((await copy.pawl(['up', '--go-on'])).stderr).toBe('');
  expect((await copy.pawl(['wait', runId])).json.status).toBe('success');
  await site.arrived('/tick', ticks + 1);
  expect(posts('/open').map(({ body }) => body)).toEqual([runId, runId]);
  expect([moved.read('note.txt'), copy.read('note.txt')]).toEqual(['Here.', 'Here.']);
  const slotTimes = posts('/tick').map(({ body }) => Date.parse(body.split('scheduled-')[1]!));
  expect(Math.min(...slotTimes.slice(ticks))).toBeGreaterThan(saidAt);
});

test.concurrent('after a restore and an import, what was done since the backup is not done again', async () => {
  const project = newProject();
  const four = [1, 2, 3, 4];
  const gate = { if: '{{ item == 2 }}', wait: { signal: 'go' } };
  project.define({ id: 'once', steps: [{ each: four, steps: [gate, post('/once/{{ item }}', { once: true })] }] });
  const lastGate = { if: '{{ item == 4 }}', wait: { signal: 'last' } };
  const dedup = { store: 'items', key: '{{ item }}' };
  project.define({ id: 'items', steps: [{ each: four, dedup, steps: [gate, lastGate, post('/items/{{ item }}')] }] });
  const [once, items] = await Promise.all([startRun(project, ['once']), startRun(project, ['items'])]);
  for (const runId of [once, items]) await untilDoing(project, runId, 'signal "go"');
  await project.pawl(['down']);
  await sh(project, 'tar -czf backup.tgz --exclude=.pawl/supervisor .pawl');

  await project.up();
  for (const runId of [once, items]) await signal(project, runId);
  expect((await project.pawl(['wait', once])).json.status).toBe('success');
  await untilDoing(project, items, 'signal "last"');
  await project.pawl(['down', '--standby']);
  const exported = await project.pawl(['ledger', 'export']);
  expect(exported.stderr).toContain('since `pawl down --standby`');
  project.write('keys.json', exported.stdout);
  await project.pawl(['down']);

  await sh(project, 'mv .pawl .pawl-before-restore; tar -xzf backup.tgz');
  await project.up();
  for (const runId of [once, items]) await signal(project, runId);
  const imported = await project.pawl(['ledger', 'import', 'keys.json']);
  expect(imported.json).toEqual({ imported: 5, skipped: 2, endedRuns: [items] });
  expect(imported.stderr).toContain(`\`pawl retry ${items}\``);
  await project.pawl(['up', '--go-on']);
  expect((await project.pawl(['wait', once])).json.status).toBe('success');
  const retry = project.spawn(['retry', items]);
  await eventually(async () => (await project.pawl(['signal', `${items}+retry1`, 'last'])).code === 0);
  expect((await retry.done).json.status).toBe('success');
  for (const id of ['once', 'items'])
    expect(posts(`/${id}/*`).map(({ path }) => path)).toEqual(four.map((n) => `/${id}/${n}`));
});
