import { rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { rawHistories } from './support/histories.ts';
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

// test/soak/ has the same loop with an activity for every item.
test('an each over 10,000 items finishes, carrying waits, signals and its plan through continue-as-new', async () => {
  const numbers = Array.from({ length: 10_000 }, (_, index) => index);
  project.write('numbers.json', numbers);
  const post = (path: string) => ({ http: { url: `${site.url}${path}`, method: 'POST' } });
  const file = project.define({
    id: 'many',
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
              steps: [{ if: '{{ item % 10 == 0 }}', ...post('/item/{{ item }}') }, { return: '{{ item * 2 }}' }],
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
  const runId = await startRun(project, ['many']);
  const { client } = await project.connect();
  const handle = client.workflow.getHandle(runId);
  rmSync(file);
  await handle.signal('early', 'kept');
  await handle.signal('go');

  await site.arrived('/item/*', 1000);
  await untilDoing(project, runId, 'signal "late"');
  expect((await rawHistories(client, runId)).length).toBeGreaterThan(1);
  const { running } = await statusOf(project, 'many');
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
  const posted = site.received('/item/*').map(({ path }) => Number(path.split('/')[2]));
  expect(posted.sort((a, b) => a - b)).toEqual(numbers.filter((number) => number % 10 === 0));
  expect((await statusOf(project, 'many')).state).toMatchObject({ status: 'idle', runCount: 1 });

  const [first, second] = await rawHistories(client, runId);
  const timerSeconds = (events: any[]) =>
    Number(
      events.find((event) => event.timerStartedEventAttributes).timerStartedEventAttributes.startToFireTimeout.seconds,
    );
  // The timer goes on from where it was, instead of starting over.
  expect(timerSeconds(second)).toBeLessThan(timerSeconds(first));
  expect(timerSeconds(second)).toBeGreaterThan(29 * 86_400);
});
