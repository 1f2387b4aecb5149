import { existsSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort, startChrome } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { isAlive, untilGone } from './support/processes.ts';
import { TestProject } from './support/project.ts';
import { startRun } from './support/runs.ts';
import { type Site, startSite } from './support/site.ts';

const project = new TestProject();
let site: Site;
let metricsPort: number;

const plugin = (comment: string) => `// ${comment}
export function register(context) {
  context.registerStep('post', async ({ url }) => (await fetch(url, { method: 'POST' })).status);
}`;

function defineExecutor(id: string) {
  project.write(
    `workflows/executors/${id}.mjs`,
    `import { writeFileSync } from 'node:fs';
    process.on('SIGTERM', () => { writeFileSync('${project.path(`${id}.tidied`)}', ''); process.exit(1); });
    await fetch('${site.url}/held/${id}', { method: 'POST' });
    await fetch('${site.url}/after/${id}', { method: 'POST' });
    console.log('{"stepsCompleted": 1, "stepsTotal": 1}');`,
  );
  project.write(`workflows/${id}.json`, { id, name: id, executor: `executors/${id}.mjs`, config: {} });
}

const post = (id: string, path: string) => ({ id, http: { url: site.url + path, method: 'POST' }, once: true });
const posts = (...paths: string[]) => paths.map((path) => site.received(`POST ${path}`).length);
const recordOf = async (runId: string) => (await project.pawl(['wait', runId])).json;

beforeAll(async () => {
  site = await startSite({ '/*': {}, '/held/*': 'hold' });
  metricsPort = await freePort();
  project.write('.env', `PAWL_METRICS=${metricsPort}\n`);
  project.write('plugins/post.js', plugin('As it was.'));
  await project.up();
});
afterAll(() => Promise.all([project.close(), site.close()]));

test('a replaced worker finishes its steps while the new one takes work, and `down` waits for both', async () => {
  defineExecutor('old');
  project.define({ id: 'once', steps: [post('send', '/held/once'), post('next', '/after/once')] });
  project.define({ id: 'quick', steps: [{ use: 'post', with: { url: `${site.url}/quick` }, once: true }] });
  project.define({ id: 'new', steps: [post('send', '/held/new'), post('next', '/after/new')] });
  const [old, once] = await Promise.all([startRun(project, ['old']), startRun(project, ['once'])]);
  const [heldOld, heldOnce] = await Promise.all([site.arrived('/held/old'), site.arrived('/held/once')]);
  const oldPid = (await project.status())!.workerPid!;

  project.write('plugins/post.js', plugin('Only this comment has changed.'));
  expect((await project.pawl(['run', 'quick'])).json).toMatchObject({ status: 'success' });
  expect([isAlive(oldPid), (await project.status())!.workerPid === oldPid]).toEqual([true, false]);
  expect(await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text()).toMatch(/pawl_runs\{.*"quick"/);
  heldOnce.reply();
  expect(await recordOf(once)).toMatchObject({ status: 'success' });

  const fresh = await startRun(project, ['new']);
  const heldNew = await site.arrived('/held/new');
  const down = project.spawn(['down']);
  await down.printed(`of run ${old}, step "send" of run ${fresh}. \`pawl down --now\``);
  const [refused, looked] = await Promise.all([project.pawl(['run', 'quick']), project.pawl(['history', 'quick'])]);
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('pawl is going down, and waits for')]);
  expect(looked.json).toMatchObject([{ status: 'success' }]);
  heldNew.reply();
  await down.printed(`of run ${old}. \`pawl down --now\``);
  heldOld.reply();
  expect((await down.done).json).toEqual({ stopped: true });
  await untilGone(oldPid);
  expect(posts('/after/old', '/after/new')).toEqual([1, 0]);

  expect([await recordOf(old), await recordOf(fresh)]).toMatchObject([{ status: 'success' }, { status: 'success' }]);
  const paths = ['old', 'once', 'new'].flatMap((name) => [`/held/${name}`, `/after/${name}`]);
  expect(posts(...paths, '/quick')).toEqual([1, 1, 1, 1, 1, 1, 1]);
});

test("a worker that finishes a step in one browser leaves another's dialogs to its successor", async () => {
  const chromes = await Promise.all([startChrome(), startChrome()]);
  for (const chrome of chromes) onTestFinished(() => chrome.close());
  const [x, y] = chromes.map(({ cdpPort, profile }) => ({ cdpPort, profile }));
  project.write('config/browser-targets.json', { targets: { x, y } });
  site.on('/slow', { html: '<form method="post" action="/held/slow"><button>Send</button></form>' });
  site.on('/form', {
    html: `<form method="post" action="/sent" onsubmit="return confirm('Sure?')"><button>Send</button></form>`,
  });
  site.on('/sent', { html: '<h1>Sent</h1>' });
  const send = { click: { role: 'button', name: 'Send' }, dialog: 'accept' };
  project.define({
    id: 'form',
    platform: 'x',
    steps: [{ browser: [{ open: `${site.url}/form` }, send, { waitFor: 'h1' }] }],
  });
  const slowly = [{ open: `${site.url}/slow` }, { ...send, timeout: '3m' }, { waitFor: 'h1', timeout: '3m' }];
  project.define({ id: 'slow', platform: 'y', steps: [{ browser: slowly, timeout: '5m' }] });
  const [slow] = await Promise.all([startRun(project, ['slow']), project.pawl(['run', 'form'])]);
  const held = await site.arrived('/held/slow');

  project.write('plugins/post.js', plugin('Changed again.'));
  expect((await project.pawl(['run', 'form'])).json).toMatchObject({ status: 'success' });
  held.reply({ html: '<h1>Sent</h1>' });
  expect(await recordOf(slow)).toMatchObject({ status: 'success' });
  expect(posts('/sent', '/held/slow')).toEqual([2, 1]);
});

test('`down --now` cuts off what a `down` waits for, and the effect is unknown', async () => {
  defineExecutor('cut');
  const runId = await startRun(project, ['cut']);
  await site.arrived('/held/cut');
  const patient = project.spawn(['down']);
  await patient.printed(runId);
  expect((await project.pawl(['down', '--now'])).json).toEqual({ stopped: true });
  expect((await patient.done).code).toBe(0);
  await eventually(() => existsSync(project.path('cut.tidied')));

  expect(await recordOf(runId)).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
  expect(posts('/held/cut', '/after/cut')).toEqual([1, 0]);
});

test('`down` waits for the step of a worker in the foreground, which then ends', async () => {
  defineExecutor('guest');
  project.write('config/browser-targets.json', {
    targets: { x: { cdpPort: await freePort(), profile: project.path('x') } },
  });
  project.write('workflows/guest.json', { ...JSON.parse(project.read('workflows/guest.json')), platform: 'x' });
  project.write('.env', 'PAWL_PLATFORMS=none\n');
  project.write('plugins/post.js', plugin('So that the worker reads that.'));
  const guest = project.spawn(['worker', '--platform', 'x']);
  await guest.printed('The worker is ready');
  const runId = await startRun(project, ['guest']);
  const held = await site.arrived('/held/guest');
  const down = project.spawn(['down']);
  await Promise.all([down.printed(runId), guest.printed(runId)]);
  held.reply();
  expect([(await down.done).code, (await guest.done).code]).toEqual([0, 0]);
  expect(await recordOf(runId)).toMatchObject({ status: 'success' });
  expect(posts('/held/guest', '/after/guest')).toEqual([1, 1]);
});
