import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { freePort } from './support/chrome.ts';
import { rawHistories } from './support/histories.ts';
import { isAlive, untilGone } from './support/processes.ts';
import { TestProject } from './support/project.ts';
import { startRun, statusOf } from './support/runs.ts';
import { type Site, startSite, type Visit } from './support/site.ts';

const project = new TestProject();
let site: Site;

/** Has a child, and another that has left its process group, for as long as the site withholds its answer. */
const FAMILY = `
import { spawn } from 'node:child_process';
const children = [false, true].map((detached) => spawn('sleep', ['1000'], { detached, stdio: 'ignore' }));
const pids = [process, ...children].map(({ pid }) => pid);
await fetch(JSON.parse(process.argv.at(-1)).url, { method: 'POST', body: JSON.stringify(pids) });
for (const child of children) child.kill();
console.log(JSON.stringify({ stepsCompleted: 1, stepsTotal: 1 }));
`;

beforeAll(async () => {
  site = await startSite({ '*': {} });
  const executor = project.write('workflows/executors/family.mjs', FAMILY);
  project.write('config/browser-targets.json', { targets: { x: { cdpPort: await freePort() } } });
  project.define({
    id: 'three',
    platform: 'x',
    config: { url: '' },
    steps: [
      { id: 'first', http: { url: '{{ config.url }}/first', method: 'POST' } },
      {
        id: 'second',
        exec: ['node', executor, '{"url": "{{ config.url }}/second" }'],
        platform: 'x',
        idempotent: true,
      },
      { id: 'third', http: { url: '{{ config.url }}/third', method: 'POST' } },
    ],
  });
  project.define({ id: 'poster', executor, config: { url: '' } });
  project.define({ id: 'reader', executor, config: { url: '' }, idempotent: true });
  await project.up();
});
afterAll(() => Promise.all([project.close(), site.close()]));

/** Starts a run, and yields once its script's first request has arrived. The site answers later ones at once. */
async function startHeld(id: string, base: string, route = base): Promise<{ runId: string; held: Visit }> {
  site.on(route, () => (site.received(route).length === 1 ? 'hold' : {}));
  const runId = await startRun(project, [id, '--set', `url=${site.url}${base}`]);
  const held = await site.arrived(route);
  expect(held.json.map(isAlive)).toEqual([true, true, true]);
  return { runId, held };
}

const paths = (base: string) => site.received(`${base}/*`).map(({ path }) => path.slice(base.length + 1));

describe('kill -9 in the middle of a run', () => {
  test.for([
    { victims: ['worker'] },
    { victims: ['worker', 'server'] },
    { victims: ['worker', 'server', 'supervisor'] },
  ] as const)('of $victims repeats only what was cut off and may be repeated', async ({ victims }) => {
    const base = `/${victims.join('-')}`;
    const [three, poster, reader] = await Promise.all([
      startHeld('three', `${base}/three`, `${base}/three/second`),
      startHeld('poster', `${base}/poster`),
      startHeld('reader', `${base}/reader`),
    ]);

    await project.kill(...victims);
    await untilGone(...[three, poster, reader].flatMap(({ held }) => held.json));
    // Only without a supervisor does it take a command to bring pawl back.
    if (victims.at(-1) === 'supervisor') await project.up();
    await site.arrived(`${base}/three/third`);

    const ends = await Promise.all([three, poster, reader].map(({ runId }) => project.pawl(['wait', runId])));
    expect(ends).toMatchObject([
      { code: 0, json: { status: 'success', stepsCompleted: 3 } },
      {
        code: 3,
        json: { status: 'partial', reason: 'unknown-effect', error: expect.stringContaining('worker was lost') },
      },
      { code: 0, json: { status: 'success' } },
    ]);
    expect(paths(`${base}/three`)).toEqual(['first', 'second', 'second', 'third']);
    expect(site.received(`${base}/poster`)).toHaveLength(1);
    expect(site.received(`${base}/reader`)).toHaveLength(2);
    const free = { state: { status: 'idle' }, running: [], browsers: [] };
    const statuses = (await project.pawl(['status'])).json;
    expect(statuses).toMatchObject({ three: free, poster: free, reader: free });
    const [{ store, key }] = statuses.poster.unknownEffects;
    await project.pawl(['resolve', store, key, '--done']);
  });

  test('of the server repeats nothing, as the scripts live on, and `wait` outlasts it', async () => {
    const [three, poster] = await Promise.all([
      startHeld('three', '/server/three', '/server/three/second'),
      startHeld('poster', '/server/poster'),
    ]);
    const waiting = project.spawn(['wait', three.runId]);

    await project.kill('server');
    // One ends while the server is down, the other after it is back.
    poster.held.reply();
    await project.up();
    three.held.reply();

    expect(await waiting.done).toMatchObject({ code: 0, json: { status: 'success' } });
    expect((await project.pawl(['wait', poster.runId])).json).toMatchObject({ status: 'success' });
    expect(paths('/server/three')).toEqual(['first', 'second', 'third']);
    expect(site.received('/server/poster')).toHaveLength(1);
  });
});

test('after an approval, a script that is silent for three heartbeat timeouts succeeds on attempt 1', async () => {
  project.define({
    id: 'silent',
    steps: [{ approve: { text: 'Go?' } }, { shell: 'echo started >> silent.txt; sleep 10' }],
  });
  const runId = await startRun(project, ['silent']);
  const inbox = async () => (await statusOf(project, 'silent')).running[0].inbox;
  await expect.poll(inbox, { timeout: 90_000 }).toHaveLength(1);
  await project.pawl(['approve', (await inbox())[0].id]);

  expect((await project.pawl(['wait', runId])).json).toMatchObject({ status: 'success' });
  expect(project.read('silent.txt')).toBe('started\n');
  const events = (await rawHistories((await project.connect()).client, runId)).flat();
  const scheduled = events.find((event) => event.activityTaskScheduledEventAttributes?.activityType.name === 'shell');
  expect(Number(scheduled.activityTaskScheduledEventAttributes.heartbeatTimeout.seconds) * 3).toBeLessThan(10);
  const starts = events.flatMap((event) => event.activityTaskStartedEventAttributes ?? []);
  expect(starts.find(({ scheduledEventId }) => scheduledEventId.equals(scheduled.eventId)).attempt).toBe(1);
});
