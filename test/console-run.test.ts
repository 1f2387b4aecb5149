import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Pawl } from '../src/client/index.ts';
import { showView, startConsole } from './support/console.ts';
import { eventually } from './support/eventually.ts';
import { usePractice } from './support/practice.ts';
import { type Site, startSite } from './support/site.ts';
import { useViewer } from './support/viewer.ts';

const project = usePractice();
let ui: Awaited<ReturnType<typeof startConsole>>;
let page: Page;
let site: Site;
let pawl: Pawl;
const viewer = useViewer();

beforeAll(async () => {
  [ui, page, site] = await Promise.all([startConsole(project), viewer.open({ locale: 'en-US' }), startSite()]);
  pawl = new Pawl({ project: project.root, stateDir: project.stateDir });
});
afterAll(() => Promise.all([site?.close(), pawl?.close()]));

const visit = (view: string, name: string) => showView(page, ui.url, `${view}/${encodeURIComponent(name)}`);
const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true }).last();
const sees = (text: string | RegExp) => page.getByText(text).first().waitFor();
const status = (word: string) => page.locator('h1 .badge', { hasText: word }).waitFor();
const row = (name: string) => page.getByRole('row').filter({ has: page.getByRole('rowheader', { name }) });
const statuses = () => page.getByLabel('Items').locator('tbody .badge').allTextContents();
const steps = () =>
  page
    .getByLabel('Timeline')
    .locator('li button')
    .evaluateAll((all) => all.map((one) => one.ariaLabel));

test('a run shows its items, saves them as the command line does, and its retry does what the dialog said', async () => {
  let isBroken = true;
  site.on('POST /rows', ({ json }) =>
    isBroken && json.text === 'Größe'
      ? { status: 400 }
      : { json: { url: `${site.url}/rows/${site.received('/rows').length}` } },
  );
  const send = { method: 'POST', url: `${site.url}/rows`, json: { text: '{{ item.text }}' } };
  project.define({
    id: 'rows',
    steps: [
      { set: { n: 1 } },
      {
        id: 'rows',
        each: '{{ input }}',
        dedup: { store: 'rows', key: '{{ item.id }}' },
        steps: [
          { if: '{{ false }}', fail: 'no' },
          { id: 'send', http: send, once: { refused: '{{ self.status == 400 }}' } },
          { return: 1 },
        ],
      },
      { id: 'tell', http: { method: 'POST', url: `${site.url}/told` } },
    ],
  });
  site.on('POST /told', { json: {} });
  const input = [
    { id: '1900000000000000035', text: '=1+1 <b>x</b>' },
    { id: 'b', text: 'Größe' },
  ];
  const { runId } = await pawl.run('rows', { input });
  await visit('run', runId);
  await row('<b>x</b>')
    .getByRole('link', { name: `${site.url}/rows/1` })
    .waitFor();
  expect(await statuses()).toEqual(['done', 'failed']);
  expect(await row('Größe').textContent()).toContain('It was refused');
  await button('tell: done').waitFor();
  expect(await steps()).toEqual(['rows[0].send: done', 'rows[1].send: failed', 'tell: done']);
  await button(/^Show \d+ bookkeeping steps/).click();
  await button('rows[0].fail-1: skipped').waitFor();

  const [saved] = await Promise.all([page.waitForEvent('download'), page.getByText('Save as CSV').click()]);
  const csv = readFileSync(await saved.path(), 'utf8');
  expect((await project.pawl(['items', runId, '--csv'])).stdout).toBe(csv);
  expect(Papa.parse(csv, { header: true }).data[0]).toMatchObject({
    key: "'1900000000000000035",
    status: 'done',
    text: "'=1+1 <b>x</b>",
    receipt: `${site.url}/rows/1`,
  });

  isBroken = false;
  await button('Retry').click();
  await sees('not finished: 1 failed');
  await sees('passes over 1 item');
  const { outlook } = (await project.pawl(['retry', runId, '--dry-run'])).json;
  expect(await page.getByRole('dialog').locator('p').allTextContents()).toEqual(
    outlook.map((line: string) => line.replaceAll('`', '')),
  );
  await button('Start').click();
  await status('success');
  await row('<b>x</b>').getByText('done before').waitFor();
  await row('<b>x</b>')
    .getByRole('link', { name: `${site.url}/rows/1` })
    .waitFor();
  await row('Größe')
    .getByRole('link', { name: `${site.url}/rows/3` })
    .waitFor();
  expect([site.received('/rows').length, site.received('/told').length]).toEqual([3, 1]);

  await page.getByRole('link', { name: 'a retry of an earlier run' }).click();
  await status('partial');
  await page.getByRole('link', { name: 'See the retry' }).waitFor();
  expect(await page.getByRole('button', { name: 'Retry' }).count()).toBe(0);
  await page.getByRole('link', { name: 'See the retry' }).click();
  await button('tell: reused').click();
  await button('Retry from here').click();
  await sees('may act a second time: tell');
  await button('Start').click();
  await page.waitForURL(/retry2/);
  await status('success');
  expect([site.received('/rows').length, site.received('/told').length]).toEqual([3, 2]);
});

test('a dry run says what it left out, in the console and on the command line', async () => {
  project.define({ id: 'four', steps: ['a', 'b', 'c', 'd'].map((id) => ({ id, shell: 'true' })) });
  const { json, stderr } = await project.pawl(['run', 'four', '--dry-run']);
  expect(stderr).toMatch(/0\/4 steps in .*, 4 left out/);
  await visit('run', json.runId);
  await sees('0 of 4 steps, 4 left out');
  await button('d: left out').waitFor();
  expect(await steps()).toEqual(['a: left out', 'b: left out', 'c: left out', 'd: left out']);
});

test('an item waits while its draft does, leads to just that, and then shows the text that was approved', async () => {
  const steps = [{ approve: { text: 'Dear {{ item }}' } }, { exec: ['true'] }];
  project.define({ id: 'drafts', steps: [{ id: 'names', each: ['Ada', 'Bo'], steps }] });
  const { runId } = await pawl.start('drafts');
  await visit('run', runId);
  await row('Ada').getByText('waiting').waitFor();
  await row('Ada').getByText('Dear Ada').waitFor();
  await row('Bo').getByRole('link', { name: 'Go to the inbox' }).click();
  expect(await page.getByRole('textbox', { name: 'Draft' }).inputValue()).toBe('Dear Bo');
  await page.goBack();
  const [ada, bo] = (await pawl.progress(runId)).inbox;
  await pawl.approve(ada!, { text: 'Hello' });
  await pawl.reject(bo!);
  await row('Ada').getByText('done').waitFor();
  await row('Ada').getByText('Hello').waitFor();
});

test('the run gets what the start dialog shows, and its page shows that', async () => {
  site.on('POST /form', { json: {} });
  project.write('.env', `${project.read('.env')}FORM_TOKEN=a-long-secret\n`);
  project.define({
    id: 'form',
    config: { max: 5, post: 0, version: null, loud: true, extra: { token: '${FORM_TOKEN}', gone: 1 } },
    steps: [
      { http: { method: 'POST', url: `${site.url}/form`, json: { config: '{{ config }}', input: '{{ input }}' } } },
    ],
  });
  await visit('workflow', 'form');
  await button('Run').click();
  await page.getByLabel('Input').fill('1900000000000000035');
  await page.getByText('Config', { exact: true }).click();
  await page.getByLabel('max').fill('');
  await sees('It must be a number.');
  expect(await button('Start').isDisabled()).toBe(true);
  const typed = { max: '7', post: '1900000000000000035', version: '1.10', extra: '{"token": "${FORM_TOKEN}"}' };
  for (const [name, text] of Object.entries(typed)) await page.getByRole('textbox', { name }).fill(text);
  await page.getByLabel('loud').uncheck();
  await button('Start').click();
  expect((await site.arrived('/form')).json).toEqual({
    config: { max: 7, post: '1900000000000000035', version: '1.10', loud: false, extra: { token: 'a-long-secret' } },
    input: '1900000000000000035',
  });
  const whole = page.getByLabel('The run', { exact: true });
  await whole.getByText('{"token":"${FORM_TOKEN}"}').waitFor();
  await whole.locator('pre', { hasText: /^1900000000000000035$/ }).waitFor();
});

test('the press that opens a dialog does not answer it', async () => {
  site.on('POST /pressed', { json: {} });
  project.define({ id: 'pressed', steps: [{ http: { url: `${site.url}/pressed`, json: '{{ input }}' } }] });
  await visit('workflow', 'pressed');
  await button('Run').focus();
  await page.keyboard.down('Enter');
  await button('Start').hover();
  await eventually(() => button('Start').isEnabled());
  // These are a held key's repeat, and the second half of a double click.
  await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.getByLabel('Input').fill('{"meant": true}');
  await button('Start').click();
  await status('success');
  expect(site.received('/pressed').map(({ json }) => json)).toEqual([{ meant: true }]);
});

test('a practice run links to what it posted, and its commit has a picture from before and after', async () => {
  const { runId } = await project.practise('x-search-reply', { maxPosts: 1, approve: false });
  const [post] = (await project.seen()).posts;
  await visit('run', runId);
  const sent = page.getByRole('row').filter({ has: page.locator(`a[href$="/status/${post!.id}"]`) });
  expect(await sent.textContent()).toContain(post!.text);
  await sent.getByRole('rowheader').getByRole('button').click();
  for (const moment of ['before', 'after']) {
    const picture = page.getByAltText(`The page ${moment} the commit`);
    await eventually(() => picture.evaluate((image: HTMLImageElement) => image.naturalWidth > 0));
  }
  const token = new URL(ui.url).searchParams.get('token')!;
  expect(await page.content()).not.toContain(token);
  const shared = new URL((await page.getByAltText('The page before the commit').getAttribute('src'))!, ui.url).href;
  expect((await fetch(shared)).status).toBe(200);
  for (const other of [
    shared.replace('=before', '=after'),
    shared.replace('/picture', '/items.csv'),
    shared.replace('/picture', '/'),
  ]) {
    expect((await fetch(other)).status).toBe(401);
  }
  expect((await fetch(shared.replace('/picture', '/api/files'), { method: 'POST', body: '{}' })).status).toBe(401);
  const link = (await page.getByRole('link', { name: 'See what it posted' }).getAttribute('href'))!;
  expect(await (await fetch(link)).text()).toContain(post!.text.slice(0, 20));
  await project.reset();
  expect(await (await fetch(link)).text()).toContain('have been emptied');
}, 360_000);

test('a stopped workflow whose step still runs can be stopped now', async () => {
  site.on('POST /slow', 'hold');
  const send = { id: 'send', http: { method: 'POST', url: `${site.url}/slow` }, timeout: '10m', once: {} };
  project.define({ id: 'slow', steps: [{ each: '{{ [1, 2] }}', id: 'rows', steps: [send] }] });
  const { runId } = await pawl.start('slow');
  await site.arrived('/slow');
  await visit('workflow', 'slow');
  await button('Stop').click();
  await sees('Still running: rows[0].send');
  await pawl.stop('slow');
  await page.locator('.controls').getByText('Stop now').waitFor();
  const asked = page.getByRole('dialog');
  await asked.getByRole('button', { name: 'Stop', exact: true }).click();
  await asked.waitFor({ state: 'detached' });
  await button('Stop now').click();
  await sees('This kills rows[0].send');
  await page.getByRole('dialog').getByRole('button', { name: 'Stop now' }).click();
  expect(await pawl.wait(runId)).toMatchObject({ reason: 'unknown-effect' });
  expect((await pawl.items(runId)).counts).toMatchObject({ unknown: 1 });
  expect((await pawl.forecastRetry(runId)).refusal).toContain('is stopped');
  expect(site.received('/slow')).toHaveLength(1);

  await visit('run', runId);
  await page.getByRole('row').getByRole('link', { name: 'Go to the inbox' }).waitFor();
  const [effect] = (await pawl.status('slow')).unknownEffects;
  await pawl.ledger.resolve(effect!.store, effect!.key, { done: true });
  await page.reload();
  await page.getByRole('row').getByText('It happened.').waitFor();
  expect(await page.getByText('Go to the inbox').count()).toBe(0);
});

test('a row says how its doubt was settled while its run is open, and that run is named to one who starts another', async () => {
  site.on('POST /lost', { status: 504 });
  site.on('/held', 'hold');
  const send = { id: 'send', http: { method: 'POST', url: `${site.url}/lost` }, once: {} };
  const steps = [{ if: '{{ item == "Cy" }}', http: { url: `${site.url}/held` }, timeout: '10m' }, send];
  const dedup = { store: 'lost', key: '{{ item }}' };
  project.define({ id: 'lost', concurrency: 1, steps: [{ id: 'names', each: ['Ada', 'Bo', 'Cy'], dedup, steps }] });
  const { runId } = await pawl.start('lost');
  await site.arrived('/held');
  await visit('workflow', 'lost');
  await button('Run').click();
  await button('Start').click();
  await page.getByRole('dialog').getByRole('link', { name: 'See the run that started' }).click();
  await row('Ada').getByRole('link', { name: 'Go to the inbox' }).waitFor();

  await pawl.ledger.resolve('lost', 'Ada', { done: true, link: `${site.url}/ada` });
  await row('Ada')
    .getByRole('link', { name: `${site.url}/ada` })
    .waitFor();
  expect(await statuses()).toEqual(['settled', 'unknown', 'running']);
  expect(await row('Ada').textContent()).not.toContain('inbox');
  await pawl.ledger.resolve('lost', 'Bo', { done: false });
  const { stdout } = await project.pawl(['items', runId, '--csv', '--status', 'settled']);
  expect(stdout).toMatch(/Ada,settled,.*It happened\.\r\n.*Bo,settled,.*It counts as not done\./);

  await pawl.stopRun(runId, { now: true });
  await pawl.wait(runId);
  await visit('workflow', 'lost');
  await page.getByLabel('Runs').getByText('Its doubt has been settled.').waitFor();
});

test('an action that ends after the user has left its view does not move them', async () => {
  project.define({ id: 'tardy', steps: [{ exec: ['true'] }] });
  await visit('workflow', 'tardy');
  await page.route(
    '**/api/start?*',
    async (route) => {
      await page.waitForURL(/#\/profiles$/);
      await route.continue();
    },
    { times: 1 },
  );
  await button('Run').click();
  await button('Start').click();
  await button('Cancel').click();
  const answered = page.waitForResponse('**/api/start?*');
  await page.getByRole('link', { name: 'Profiles' }).click();
  await pawl.wait((await (await answered).json()).runId);
  // The page asks this only after it has dealt with the answer.
  await page.waitForResponse('**/api/overview?*');
  expect(page.url()).toMatch(/#\/profiles$/);
});

test('after `pawl down`, neither Run nor any other request of the page brings pawl up', async () => {
  project.define({ id: 'late', steps: [{ exec: ['true'] }] });
  await visit('workflow', 'late');
  await button('Run').click();
  await eventually(() => button('Start').isEnabled());
  await pawl.close();
  await project.pawl(['down']);
  await button('Start').click();
  await page.getByRole('dialog').getByText('was stopped with').waitFor();

  const { origin, search } = new URL(ui.url);
  const ask = async (name: string, body: object) =>
    (await fetch(`${origin}/api/${name}${search}`, { method: 'POST', body: JSON.stringify(body) })).json();
  const { version } = await ask('readFile', { file: 'definitions/late.json' });
  const answers = [
    await ask('retry', { runId: 'late/1' }),
    await ask('stop', { target: { id: 'late' } }),
    await ask('reset', { id: 'late' }),
    await ask('deleteFile', { file: 'definitions/late.json', version }),
    await (await fetch(`${origin}/practice${search}&run=late/1`)).json(),
  ];
  for (const { message } of answers) expect(message).toContain('was stopped with');
  expect(await project.status()).toBeUndefined();
});
