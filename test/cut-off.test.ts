import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findPictures } from '../src/project/folder/commit-pictures.ts';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { projectAndSite } from './support/project-and-site.ts';

/* Definitions that say nothing about safety, and are cut off once the site has stored their post. */

const { project, site, json, post, posted, start, typeFrom } = projectAndSite();
const UNKNOWN = { status: 'partial', reason: 'unknown-effect' };
let chrome: TestChrome;

beforeAll(async () => {
  chrome = await startChrome();
  project.write('config/browser-targets.json', {
    targets: { web: { cdpPort: chrome.cdpPort, profile: chrome.profile } },
  });
});
afterAll(() => chrome.close());

/** The site stores the first post to `path` and withholds its answer. It answers later ones. */
const holdFirst = (route: string, later = {}) =>
  site().on(route, () => (site().received(route).length === 1 ? 'hold' : later));
const script = (path: string) => ['node', '-e', `await fetch('${site().url}${path}', {method: 'POST', body: 'x'})`];

test('a killed worker repeats no request, form, script, plugin step or executor', async () => {
  site().on('GET /form', { html: '<form method=post action=/form><input name=t><button>Post</button></form>' });
  const form = [
    { open: `${site().url}/form` },
    { fill: 'input', text: 'x' },
    { click: 'button' },
    { waitFor: { text: 'Sent' } },
  ];
  project.write('workflows/executors/post.mjs', script('/executor')[2]);
  project.write(
    'plugins/post.mjs',
    `export const register = (pawl) => pawl.registerStep('post', async () => { ${script('/use')[2]} });`,
  );
  const steps = {
    http: { http: post('/http') },
    form: { browser: form },
    exec: { exec: script('/exec') },
    use: { use: 'post' },
  };
  for (const [id, step] of Object.entries(steps)) {
    project.define({
      id,
      platform: 'web',
      steps: [{ ...step, retry: { attempts: 3 } }, { http: post(`/${id}/next`) }],
    });
  }
  project.define({ id: 'executor', executor: 'executors/post.mjs' });
  const ids = [...Object.keys(steps), 'executor'];
  for (const id of ids) holdFirst(`POST /${id}`);
  const runs = await Promise.all(ids.map((id) => start(id)));
  await Promise.all(ids.map((id) => site().arrived(`POST /${id}`)));
  await project.kill('worker');

  const records = await Promise.all(runs.map((runId) => json('wait', runId)));
  expect(records).toMatchObject(ids.map(() => UNKNOWN));
  expect(ids.map((id) => posted(`/${id}`).length + posted(`/${id}/next`).length)).toEqual(ids.map(() => 1));
  const { stdout: summary } = await project.pawl(['summary']);
  for (const id of ids) expect(summary).toContain(`\`${id}\` has an unknown effect`);

  const [past, again] = await Promise.all([
    typeFrom(records[0].error, '--done --retry'),
    typeFrom(records[2].error, '--not-done --retry'),
  ]);
  expect([past.json.status, posted('/http').length, posted('/http/next').length]).toEqual(['success', 1, 1]);
  expect([again.json.status, posted('/exec').length, posted('/exec/next').length]).toEqual(['success', 2, 1]);
});

test('an executor whose effect is unknown holds its schedule, whatever its config', async () => {
  const { client } = await project.connect();
  const slot = {
    taskQueue: 'pawl',
    workflowId: 'executor/scheduled-2030-01-01T00:00:00Z',
    args: [{ config: { n: 2 } }],
  };
  await expect(client.workflow.execute('executor', slot)).rejects.toMatchObject({
    cause: { message: expect.stringContaining('pawl resolve runs') },
  });
  expect(posted('/executor')).toHaveLength(1);
});

test('a browser step that is cut off ahead of its first input runs again', async () => {
  holdFirst('GET /slow', { html: '<form method=post action=/slow><button>Post</button></form>' });
  project.define({
    id: 'slow',
    platform: 'web',
    steps: [{ browser: [{ open: `${site().url}/slow` }, { click: 'button' }] }],
  });
  const runId = await start('slow');
  await site().arrived('GET /slow');
  await project.kill('worker');
  expect([(await json('wait', runId)).status, posted('/slow').length]).toEqual(['success', 1]);
});

test('a worker that is killed at the click leaves the picture from before it, which the unknown effect leads to', async () => {
  site().on('GET /camera', { html: '<form method=post><button>Post</button></form>' });
  site().on('POST /camera', () => project.kill('worker').then(() => ({})));
  const browser = [{ open: `${site().url}/camera` }, { click: 'button', commit: true }];
  project.define({ id: 'camera', platform: 'web', steps: [{ browser, once: {} }] });
  expect(await json('run', 'camera')).toMatchObject(UNKNOWN);
  const [{ runId, step }] = (await json('status', 'camera')).unknownEffects;
  const { before = '', after } = findPictures(project, runId, step) ?? {};
  expect([readFileSync(before).toString('hex', 0, 3), after]).toEqual(['ffd8ff', undefined]);
});

test('a write that leaves just after its worker died is sent once, though the site drops its connection', async () => {
  // Under another name, this request leaves no connection for the write to take.
  const tell = `fetch('${site().url.replace('127.0.0.1', 'localhost')}/clicked', { mode: 'no-cors' })`;
  const send = `${tell}.then(() => fetch('/orphan', { method: 'POST', body: 'x' })).finally(() => fetch('/over'))`;
  site().on('GET /orphan', { html: `<link rel=icon href="data:,"><button onclick="${send}">Post</button>` });
  site().on('/clicked', () => project.kill('worker').then(() => ({})));
  site().on('POST /orphan', (visit) => (posted('/orphan').length > 1 ? {} : (visit.drop() ?? 'hold')));
  const browser = [{ open: `${site().url}/orphan` }, { click: 'button' }, { waitFor: '#sent' }];
  project.define({ id: 'orphan', platform: 'web', steps: [{ browser }] });
  const runId = await start('orphan');
  await site().arrived('/over');
  expect([await json('wait', runId), posted('/orphan')]).toMatchObject([UNKNOWN, ['x']]);
});

test('so is a form, for which Chrome would open spare connections', async () => {
  const tell = `fetch('${site().url.replace('127.0.0.1', 'localhost')}/pressed', { mode: 'no-cors' })`;
  const form = `<form method=post></form><button onclick="${tell}.then(() => document.forms[0].submit())">Post</button>`;
  site().on('GET /spare', { html: `<link rel=icon href="data:,">${form}` });
  site().on('/pressed', () => project.kill('worker').then(() => ({})));
  site().on('POST /spare', (visit) => (posted('/spare').length > 1 ? {} : (visit.drop() ?? 'hold')));
  const browser = [{ open: `${site().url}/spare` }, { click: 'button' }, { waitFor: '#sent' }];
  project.define({ id: 'spare', platform: 'web', steps: [{ browser }] });
  expect([await json('run', 'spare'), posted('/spare')]).toMatchObject([UNKNOWN, ['']]);
  await chrome.quit();
  const { net } = JSON.parse(readFileSync(join(chrome.profile, 'Default', 'Preferences'), 'utf8'));
  expect(net.network_prediction_options).toBe(2);
});

describe.concurrent('with the worker alive', () => {
  test('a lost answer or a timeout holds the item, and any other failure is tried again', async ({ expect }) => {
    site().on('POST /lost', (visit) => {
      if (visit.json.text === 'drop') visit.drop();
      return Number(visit.json.text) ? { status: Number(visit.json.text) } : 'hold';
    });
    const steps = [{ http: post('/lost', '{{ item }}'), timeout: '3s', retry: { attempts: 2, delay: '10ms' } }];
    const each = ['drop', '502', '504', 'late', '500'];
    const result = '{{ items.all.map(i, i.status) }}';
    project.define({
      id: 'lost',
      steps: [{ id: 'all', each, dedup: { store: 'lost', key: '{{ item }}' }, steps }],
      result,
    });
    for (const _ of [1, 2]) {
      expect(await json('run', 'lost')).toMatchObject({ ...UNKNOWN, output: [...Array(4).fill('unknown'), 'failed'] });
    }
    expect(posted('/lost')).toEqual([...each, '500', '500', '500']);
  });

  test('a start by hand is refused while a keyless effect is unknown; another input or a slot runs', async ({
    expect,
  }) => {
    site().on('POST /keyless', () => ({ status: posted('/keyless').length === 1 ? 504 : 200 }));
    project.define({ id: 'keyless', steps: [{ http: post('/keyless', '{{ input }}'), once: true }] });
    const first = await json('run', 'keyless', '--input', 'a');
    expect(first.error).toContain('Any new run, such as a schedule');
    const refused = await project.pawl(['run', 'keyless', '--input', 'a']);
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('a new run would do it again')]);
    expect(posted('/keyless')).toEqual(['a']);

    await json('run', 'keyless', '--input', 'b');
    const slot = { taskQueue: 'pawl', workflowId: 'keyless/scheduled-2030-01-01T00:00:00Z', args: [{ input: 'a' }] };
    await (await project.connect()).client.workflow.execute('keyless', slot);
    expect(posted('/keyless')).toEqual(['a', 'b', 'a']);
    expect((await json('status', 'keyless')).unknownEffects).toHaveLength(1);
  });

  test('"refused" does not judge a script that timed out or met `stop --now`', async ({ expect }) => {
    site().on('POST /judged', 'hold');
    const once = { refused: '{{ self.exitCode != 0 }}' };
    const send = { exec: script('/judged'), once, retry: { attempts: 3 }, timeout: "{{ item == 1 ? '8s' : '5m' }}" };
    project.define({
      id: 'judged',
      steps: [{ each: [1, 2], dedup: { store: 'judged', key: '{{ item }}' }, steps: [send] }],
    });
    const runId = await start('judged');
    await site().arrived('POST /judged', 2);
    await project.pawl(['stop', runId, '--now']);
    expect([await json('wait', runId), await json('run', 'judged')]).toMatchObject([UNKNOWN, UNKNOWN]);
    expect([posted('/judged').length, (await json('status', 'judged')).unknownEffects.length]).toEqual([2, 2]);
  });

  test('a run that Temporal terminates leaves its plain step in sight, and its item held', async ({ expect }) => {
    holdFirst('POST /ended/post');
    const steps = [{ http: post('/ended/like') }, { id: 'post', http: post('/ended/post') }];
    project.define({ id: 'ended', steps: [{ each: ['a'], dedup: { store: 'ended', key: '{{ item }}' }, steps }] });
    const runId = await start('ended');
    await site().arrived('POST /ended/post');
    await (await project.connect()).client.workflow.getHandle(runId).terminate();
    await eventually(async () => (await json('status', 'ended')).unknownEffects.length === 1);
    expect(await json('run', 'ended')).toMatchObject(UNKNOWN);
    await project.pawl(['resolve', 'ended', 'a', '--done']);
    expect((await json('run', 'ended')).status).toBe('success');
    expect([posted('/ended/like').length, posted('/ended/post').length]).toEqual([1, 1]);
  });

  const checked = (id: string, look = {}) => {
    const seen = { id: 'seen', http: { url: `${site().url}/${id}` }, ...look };
    const count = '(steps.seen == null ? 0 : steps.seen.json.count)';
    const check = { steps: [seen], found: `{{ ${count} > 0 }}`, absent: `{{ ${count} == 0 }}` };
    return { http: post(`/${id}`), once: { check } };
  };

  test('a post that shows 15 s after a 504 is found, not sent again', async ({ expect }) => {
    let showsAt = Number.POSITIVE_INFINITY;
    site().on('POST /late', () => {
      showsAt = Math.min(showsAt, Date.now() + 15_000);
      return { status: 504 };
    });
    site().on('GET /late', () => ({ json: { count: Number(Date.now() > showsAt) } }));
    project.define({ id: 'late', steps: [checked('late')] });
    expect([(await json('run', 'late')).status, posted('/late')]).toEqual(['success', ['x']]);
  });

  test.for([
    ['continued', 'continue'],
    ['handled', [{ set: { failed: true } }]],
  ] as const)('a look whose failure is %s proves nothing absent', async ([id, onError], { expect }) => {
    site().on(`POST /${id}`, { status: 502 });
    site().on(`GET /${id}`, () => (posted(`/${id}`).length > 0 ? { status: 404 } : { json: { count: 0 } }));
    const step = checked(id, { onError });
    project.define({ id, steps: [{ ...step, once: { ...step.once, settle: '1s' } }] });
    expect([await json('run', id), posted(`/${id}`)]).toMatchObject([UNKNOWN, ['x']]);
  });
});
