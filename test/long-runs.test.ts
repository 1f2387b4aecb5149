import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';
import { eventually } from './support/eventually.ts';
import { rawHistories } from './support/histories.ts';
import { isAlive } from './support/processes.ts';
import { TestProject } from './support/project.ts';
import { startRun, statusOf, untilDoing } from './support/runs.ts';
import { type Site, startSite } from './support/site.ts';

const project = new TestProject();
let site: Site;

beforeAll(async () => {
  site = await startSite({ '*': {} });
  await project.up();
});
afterAll(() => Promise.all([project.close(), site.close()]));

const defineHelper = (id: string, version: string) => project.define({ id, steps: [{ return: version }] });

function defineParked(id: string, version: string) {
  defineHelper(`${id}-helper`, version);
  return project.define({
    id,
    config: { version },
    steps: [{ wait: { signal: 'go' } }, { id: 'helper', call: `${id}-helper` }],
    result: [version, '{{ config.version }}', '{{ steps.helper }}'],
  });
}

async function release(runId: string) {
  expect((await project.pawl(['signal', runId, 'go'])).code).toBe(0);
  return (await project.pawl(['wait', runId])).json;
}

test('editing or deleting a definition does not change a run in flight, even on a new worker', async () => {
  defineParked('edited', 'old');
  const file = defineParked('deleted', 'old');
  const [edited, deleted] = await Promise.all([startRun(project, ['edited']), startRun(project, ['deleted'])]);

  defineParked('edited', 'new');
  expect(await project.pawl(['delete', 'deleted'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(deleted),
  });
  rmSync(file);
  rmSync(project.path('definitions/deleted-helper.json'));
  await project.kill('worker');

  expect((await project.pawl(['status'])).json.deleted).toMatchObject({ running: [{ runId: deleted }] });
  const later = await startRun(project, ['edited']);
  expect(await Promise.all([edited, deleted, later].map(release))).toMatchObject([
    { status: 'success', output: ['old', 'old', 'old'] },
    { status: 'success', output: ['old', 'old', 'old'] },
    { status: 'success', output: ['new', 'new', 'new'] },
  ]);
});

test('a run whose children wait for approval is finished by a newer build, on its original plan', async () => {
  const define = (version: string) => {
    const post = { http: { url: `${site.url}/upgrade/${version}/{{ config.item }}`, json: {} }, once: true };
    project.define({ id: 'child', config: { item: '' }, steps: [{ approve: { text: 'Post?' } }, post] });
    const steps = [{ call: 'child', with: { item: '{{ item }}' } }];
    project.define({ id: 'parent', steps: [{ each: ['a', 'b'], concurrency: 2, steps }], result: version });
  };
  define('old');
  const runId = await startRun(project, ['parent']);
  const inbox = await eventually(async () => {
    const { json } = await project.pawl(['inbox']);
    return json.length === 2 && json;
  });
  const older = (await project.status())!.workerPid!;

  const newer = join(project.home, 'newer-pawl');
  for (const part of ['bin', 'dist', 'package.json'])
    cpSync(join(packageRoot, part), join(newer, part), { recursive: true });
  symlinkSync(join(packageRoot, 'node_modules'), join(newer, 'node_modules'));
  project.write(join(newer, 'dist/build-id'), 'newer');
  define('new');
  const newerPawl = (...args: string[]) => project.start('node', [join(newer, 'bin/pawl.js'), ...args]).done;

  expect((await newerPawl('approve', ...inbox.map((item: any) => item.id))).code).toBe(0);
  expect((await newerPawl('wait', runId)).json).toMatchObject({ status: 'success', output: 'old' });
  expect(
    site
      .received('/upgrade/*')
      .map(({ path }) => path)
      .sort(),
  ).toEqual(['/upgrade/old/a', '/upgrade/old/b']);
  expect(isAlive(older)).toBe(false);
  const { workerPid } = (await project.status())!;
  expect(execFileSync('ps', ['-ww', '-o', 'args=', '-p', `${workerPid}`], { encoding: 'utf8' })).toContain(newer);
});

test('an each finishes, carrying waits, signals and its plan through continue-as-new', () =>
  carryThroughContinueAsNew({ count: 40, postEvery: 1, answerChars: 900_000 }));

// test/soak/ has the same loop with an activity for every item.
test('so does one over 10,000 items', { tags: 'soak' }, () =>
  carryThroughContinueAsNew({ count: 10_000, postEvery: 10, answerChars: 0 }),
);

/** A run continues as new after many steps, or after a few with large answers. */
async function carryThroughContinueAsNew({ count, postEvery, answerChars }) {
  const id = `many-${count}`;
  const numbers = Array.from({ length: count }, (_, index) => index);
  // The first answers take over a second, so that the run's timer has less time left when it is carried over.
  let firstDelay: Promise<void> | undefined;
  site.on(`/${id}/*`, async () => {
    firstDelay ??= sleep(1100);
    await firstDelay;
    return { body: 'x'.repeat(answerChars) };
  });
  project.write('numbers.json', numbers);
  const post = (path: string) => ({ http: { url: `${site.url}${path}`, method: 'POST' } });
  const file = project.define({
    id,
    steps: [
      { id: 'numbers', read: { path: 'numbers.json' } },
      { wait: { signal: 'go' } },
      {
        id: 'all',
        parallel: {
          loop: [
            {
              each: '{{ steps.numbers.json }}',
              concurrency: 10,
              steps: [
                { if: `{{ item % ${postEvery} == 0 }}`, ...post(`/${id}/{{ item }}`) },
                { return: '{{ item * 2 }}' },
              ],
            },
          ],
          signalled: [{ wait: { signal: 'late' } }],
          timed: [{ wait: { signal: 'month', timeout: '30d' } }],
          approved: [{ approve: { text: 'Still there?' } }],
        },
      },
      { id: 'early', wait: { signal: 'early' } },
    ],
    result: '{{ merge(steps.all, {"early": steps.early}) }}',
  });
  const runId = await startRun(project, [id]);
  const { client } = await project.connect();
  const handle = client.workflow.getHandle(runId);
  rmSync(file);
  await handle.signal('early', 'kept');
  await handle.signal('go');

  await site.arrived(`/${id}/*`, count / postEvery);
  await untilDoing(project, runId, 'signal "late"');
  expect((await rawHistories(client, runId)).length).toBeGreaterThan(1);
  const { running } = await statusOf(project, id);
  expect(running).toMatchObject([{ runId, inbox: [{ text: 'Still there?' }] }]);
  await project.pawl(['approve', running[0].inbox[0].id]);
  await handle.signal('late', 'heard');
  await handle.signal('month', 'in time');

  const { json } = await project.pawl(['wait', runId]);
  expect(json.status).toBe('success');
  expect(json.output).toEqual({
    loop: numbers.map((number) => number * 2),
    signalled: 'heard',
    timed: 'in time',
    approved: { approved: true, text: 'Still there?' },
    early: 'kept',
  });
  const posted = site.received(`/${id}/*`).map(({ path }) => Number(path.split('/')[2]));
  expect(posted.sort((a, b) => a - b)).toEqual(numbers.filter((number) => number % postEvery === 0));
  expect((await statusOf(project, id)).state).toMatchObject({ status: 'idle', runCount: 1 });

  const [first, second] = await rawHistories(client, runId);
  const timerSeconds = (events: any[]) =>
    Number(
      events.find((event) => event.timerStartedEventAttributes).timerStartedEventAttributes.startToFireTimeout.seconds,
    );
  // The timer goes on from where it was, instead of starting over.
  expect(timerSeconds(second)).toBeLessThan(timerSeconds(first));
  expect(timerSeconds(second)).toBeGreaterThan(29 * 86_400);
}

test('runs parked at approvals hold no activity and no workflow task, and a new run passes them', () => passParked(1));

test('nor do 300 of them hold anything', { tags: 'soak', timeout: 400_000 }, () => passParked(30));

/** Parks this many batches of ten runs, and then runs another workflow. */
async function passParked(batches: number) {
  const id = `parked-${batches}`;
  project.define({ id, steps: [{ approve: { text: 'draft' } }] });
  const { client } = await project.connect();
  const parked = [];
  for (let batch = 0; batch < batches; batch++) {
    const started = Array.from({ length: 10 }, async (_, n) => {
      const handle = await client.workflow.start(id, { taskQueue: 'pawl', workflowId: `${id}/${batch}-${n}` });
      await eventually(async () => (await handle.describe()).memo?.pawl !== undefined, { intervalMs: 250 });
      return handle;
    });
    parked.push(...(await Promise.all(started)));
  }
  const look = async () =>
    (await Promise.all(parked.map((handle) => handle.describe()))).map(({ raw, historyLength }) => ({
      historyLength,
      pending: raw.pendingActivities!.length + (raw.pendingWorkflowTask ? 1 : 0),
    }));
  const before = await look();

  const post = { http: { url: `${site.url}/${id}`, method: 'POST', body: '{{ item }}' }, once: true };
  project.define({ id: 'passing', steps: [{ each: ['a'], dedup: { store: id, key: '{{ item }}' }, steps: [post] }] });
  expect((await project.pawl(['run', 'passing'])).code).toBe(0);
  expect(site.received(`/${id}`).map(({ body }) => body)).toEqual(['a']);
  expect(await look()).toEqual(before.map(({ historyLength }) => ({ historyLength, pending: 0 })));
  await eventually(async () => {
    const { json } = await project.pawl(['inbox']);
    expect(json.filter(({ workflow }) => workflow === id)).toHaveLength(parked.length);
  });
}
