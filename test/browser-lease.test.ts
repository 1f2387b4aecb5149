import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { readLease } from '../src/project/temporal/leases.ts';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { startRun, statusOf } from './support/runs.ts';
import { type Site, startSite } from './support/site.ts';

const project = new TestProject();
let site: Site;
let shared: TestChrome;
let other: TestChrome;

const FORM = `<form action="/sent"><input name="who" aria-label="Who"><button>Send</button></form>`;

/** Fills a form in one step and sends it in another, so a run that got in between would leave its name there. */
function defineVisit(id: string, platform: string) {
  project.define({
    id,
    platform,
    concurrency: null,
    steps: [
      { browser: [{ open: `${site.url}/form?who={{ input }}` }, { fill: { label: 'Who' }, text: '{{ input }}' }] },
      { http: { url: `${site.url}/between/{{ input }}?who={{ input }}`, method: 'POST' }, timeout: '1h' },
      {
        browser: [
          { click: { role: 'button', name: 'Send' } },
          { waitFor: 'h1' },
          { extract: 'h1', fields: { text: '' }, as: 'rows' },
        ],
        id: 'sent',
      },
    ],
    result: '{{ steps.sent.rows[0].text }}',
  });
}

beforeAll(async () => {
  [site, shared, other] = await Promise.all([startSite(), startChrome(), startChrome()]);
  site.on('/form', { html: FORM });
  site.on('/between/*', {});
  site.on('/sent', ({ query }) => ({ html: `<h1>${query.who}</h1>` }));
  const target = ({ cdpPort, profile }: TestChrome) => ({ cdpPort, profile });
  project.write('config/browser-targets.json', {
    targets: { x: target(shared), twin: target(shared), y: target(other) },
  });
  defineVisit('visit', 'x');
  defineVisit('visit-twin', 'twin');
  defineVisit('visit-other', 'y');
  await project.up();
});
afterEach(async () => expect(await line()).toEqual([]));
afterAll(() => Promise.all([project.close(), site.close(), shared.close(), other.close()]));

const line = async () => (await readLease(await project.connect(), shared.profile)).map(({ runId }) => runId);
const trail = (prefix: string) =>
  site
    .received()
    .flatMap(({ path, query: { who } }) => (who?.startsWith(prefix) ? `${who} ${path.split('/')[1]}` : []));
const whole = (who: string) => [`${who} form`, `${who} between`, `${who} sent`];
const outputOf = async (runId: string) =>
  (await (await project.connect()).client.workflow.getHandle(runId).result()).output;

const DOORS = {
  pawl: (who: string) => startRun(project, ['visit', '--input', who]),
  twinPlatform: (who: string) => startRun(project, ['visit-twin', '--input', who]),
  async temporal(who: string) {
    const flags = ['--type', 'visit', '--task-queue', 'pawl', '--workflow-id', who];
    await project.temporal(['workflow', 'start', ...flags, '--input', JSON.stringify({ input: who })]);
    return who;
  },
  async sdk(who: string) {
    const { client } = await project.connect();
    await client.workflow.start('visit', { workflowId: who, taskQueue: 'pawl', args: [{ input: who }] });
    return who;
  },
};

/** A run that holds the browser, with its form filled, until `between` is answered. */
async function startHolder(who: string) {
  site.on(`/between/${who}`, 'hold');
  const runId = await DOORS.pawl(who);
  return { runId, between: await site.arrived(`/between/${who}`) };
}

async function queue(who: string, door = DOORS.sdk) {
  const runId = await door(who);
  await eventually(async () => (await line()).includes(runId));
  return runId;
}

test('ten runs on one profile go one by one in arrival order, however started, while another platform goes on', async () => {
  const names = Array.from({ length: 10 }, (_, index) => `ten${(index * 7) % 10}`);
  const holder = await startHolder(names[0]);
  const doors = Object.values(DOORS);
  const waiting = [];
  for (const [index, who] of names.slice(1).entries()) waiting.push(await queue(who, doors[index % doors.length]));

  const { browsers, running } = await statusOf(project, 'visit');
  expect(browsers).toEqual([{ platform: 'x', profile: shared.profile, holder: holder.runId, waiting }]);
  expect(running[1].active).toMatchObject([{ doing: 'waiting for the browser' }]);
  expect((await project.pawl(['run', 'visit-other', '--input', 'beside'])).json).toMatchObject({ output: 'beside' });
  expect(trail('ten')).toEqual([`${names[0]} form`, `${names[0]} between`]);

  holder.between.reply();
  expect(await Promise.all([holder.runId, ...waiting].map(outputOf))).toEqual(names);
  expect(trail('ten')).toEqual(names.flatMap(whole));
});

test('ten runs that start at the same moment never interleave', async () => {
  const names = Array.from({ length: 10 }, (_, index) => `race${index}`);
  expect(await Promise.all(names.map(async (who) => outputOf(await DOORS.sdk(who))))).toEqual(names);
  const order = new Set(trail('race').map((entry) => entry.split(' ')[0]));
  expect(trail('race')).toEqual([...order].flatMap(whole));
});

test('terminating the holder frees the lease, and a waiter that was terminated or stopped loses its place', async () => {
  const holder = await startHolder('end-holder');
  const [terminated, stopped, next] = [await queue('end-a'), await queue('end-b'), await queue('end-next')];
  await project.temporal(['workflow', 'terminate', '--workflow-id', terminated]);
  await project.pawl(['stop', stopped]);
  expect((await project.pawl(['wait', stopped])).json).toMatchObject({ reason: 'stopped' });
  expect(await line()).toEqual([holder.runId, next]);

  await project.temporal(['workflow', 'terminate', '--workflow-id', holder.runId]);

  expect(await outputOf(next)).toBe('end-next');
  expect(trail('end')).toEqual(['end-holder form', 'end-holder between', ...whole('end-next')]);
});

test('terminating the lease workflow loses neither the holder nor the line', async () => {
  const holder = await startHolder('lease-holder');
  const early = await queue('lease-early');
  const terminated = await project.temporal(['workflow', 'terminate', '--workflow-id', `pawl:lease/${shared.profile}`]);
  expect(terminated.code).toBe(0);
  const late = await queue('lease-late');
  holder.between.reply();

  const names = ['lease-holder', 'lease-early', 'lease-late'];
  expect(await Promise.all([holder.runId, early, late].map(outputOf))).toEqual(names);
  expect(trail('lease')).toEqual(names.flatMap(whole));
});

test('terminating the lease workflow and then the holder frees the profile too', { tags: 'soak' }, async () => {
  const holder = await startHolder('both-holder');
  const next = await queue('both-next');
  for (const id of [`pawl:lease/${shared.profile}`, holder.runId]) {
    expect((await project.temporal(['workflow', 'terminate', '--workflow-id', id])).code).toBe(0);
  }
  expect(await outputOf(next)).toBe('both-next');
});
