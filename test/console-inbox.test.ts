import { rmSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { showView, startConsole } from './support/console.ts';
import { eventually } from './support/eventually.ts';
import { projectAndSite } from './support/project-and-site.ts';
import { useViewer } from './support/viewer.ts';

const { project, site, json, post, posted, start, inboxOf } = projectAndSite();
let ui: Awaited<ReturnType<typeof startConsole>>;
let chrome: TestChrome;
let page: Page;
const viewer = useViewer();

beforeAll(async () => {
  [ui, page, chrome] = await Promise.all([startConsole(project), viewer.open(), startChrome()]);
  project.write('config/browser-targets.json', {
    targets: { club: { cdpPort: chrome.cdpPort, profile: chrome.profile } },
  });
  project.write('.env', `SITE=${site().url}\nSITE_TOKEN=a-token-for-this-test\n`);
  site().on('POST /lost/*', { status: 504, html: '<h1>Gateway timeout</h1>' });
});
afterAll(() => chrome?.close());

const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
const card = () => page.getByRole('article');
const sees = (text: string | RegExp) => page.getByText(text).first().waitFor();

async function open(id: string) {
  await showView(page, ui.url, 'ledger');
  await showView(page, ui.url, `inbox/${encodeURIComponent(id)}`);
}

/** Runs a workflow into a doubt, and opens that. */
async function doubtOf(id: string) {
  const record = await json('run', id);
  expect(record).toMatchObject({ reason: 'unknown-effect' });
  const [{ store, key }] = (await json('status', id)).unknownEffects;
  await open(`${store}/${key}`);
  return { runId: record.runId, names: [store, key] };
}

async function retryThatWentOn() {
  const link = await page.getByRole('link', { name: 'The work goes on.' }).getAttribute('href');
  return json('wait', decodeURIComponent(link!.replace('#/run/', '')));
}

test('a browser doubt shows its text, account, pictures and link; Look again sends nothing, and finds it', async () => {
  const text = 'A reply that <b>may</b> have gone out';
  let shown = '';
  site().on('/club', {
    html: '<form method=post action=/lost/club><input id=t name=text><button>Post</button></form>',
  });
  site().on('/club/mine', () => ({ html: `<h1>Mine</h1>${shown}` }));
  const send = {
    id: 'send',
    browser: [{ open: '${SITE}/club' }, { fill: '#t', text: '{{ item }}' }, { click: 'button', commit: true }],
    once: { proof: '${SITE}/club/mine', settle: '1ms' },
  };
  const announce = { http: post('/announced', '{{ steps.send.url }}') };
  const steps = [{ each: [text], dedup: { store: 'club', key: '{{ item }}' }, steps: [send, announce] }];
  project.define({ id: 'club', platform: 'club', config: { account: '@ada' }, steps });
  await doubtOf('club');

  await card().getByRole('blockquote').getByText(text).waitFor();
  await sees('@ada, in the browser profile "club"');
  await card()
    .getByRole('link', { name: `${site().url}/club/mine` })
    .waitFor();
  for (const moment of ['before', 'after']) {
    await eventually(() => page.getByAltText(moment).evaluate((image: HTMLImageElement) => image.naturalWidth > 0));
  }
  expect(await card().innerText()).not.toMatch(/#t|\{"/);

  await button('Look again').click();
  await sees('It is still unknown. Its proof did not find it.');
  shown = '<p><a href="/club/7">A reply that &lt;b&gt;may&lt;/b&gt; have gone out</a></p>';
  await button('Look again').click();
  await sees('pawl found it.');
  expect(posted('/announced')).toEqual([]);
  await button('Carry the work on').click();
  await page.waitForURL(/#\/run\/.*retry1/);
  expect(await json('wait', decodeURIComponent(page.url().split('#/run/')[1]!))).toMatchObject({ status: 'success' });
  expect(posted('/announced')).toEqual([`${site().url}/club/7`]);
  expect(await json('run', 'club')).toMatchObject({ status: 'success' });
  expect(posted('/lost/club')).toHaveLength(1);
});

test('a keyless step: the dialog asks for what later steps read, and tells the truth about a new run', async () => {
  const http = { ...post('/lost/keyless', 'Hello'), headers: { authorization: 'Bearer ${SITE_TOKEN}' } };
  const note = { http: post('/noted', '{{ steps.post.json.url }} {{ steps.post.json.id }}') };
  project.define({ id: 'keyless', steps: [{ id: 'post', http, once: true }, note] });
  const { names } = await doubtOf('keyless');
  await sees('Whoever ${SITE_TOKEN} belongs to');
  expect(await button('Look again').count()).toBe(0);
  expect((await project.pawl(['resolve', ...names, '--look'])).stderr).toContain('has no proof or check');

  await button('It happened').click();
  const { ifDone } = await json('resolve', ...names, '--show');
  expect(ifDone).toContain('does every step anew, this one too');
  await page.getByRole('dialog').getByText(ifDone).waitFor();
  await page.getByLabel('Its link').fill('https://example.com/p/1');
  await page.getByLabel('Its id').fill('1900000000000000035');
  await button('Record as done and go on').click();
  expect(await retryThatWentOn()).toMatchObject({ status: 'success' });
  expect(posted('/noted')).toEqual(['https://example.com/p/1 1900000000000000035']);
  expect(posted('/lost/keyless')).toHaveLength(1);

  // As was said, a new run posts again. "It did not" then has its retry do so once more.
  await doubtOf('keyless');
  expect(posted('/lost/keyless')).toHaveLength(2);
  site().on('POST /lost/keyless', { json: { url: 'there', id: 2 } });
  await button('It did not').dblclick();
  await page.getByRole('dialog').getByText('A retry of its run does this step again.').waitFor();
  await button('Record as not done and go on').click();
  expect(await retryThatWentOn()).toMatchObject({ status: 'success' });
  expect(posted('/lost/keyless')).toHaveLength(3);
});

test('a keyed step that happened is not done again, and Home then offers to go on', async () => {
  const send = { id: 'send', shell: 'cat >> sent.txt; exit 1', stdin: 'Dear Ann', once: { key: 'ann' } };
  project.define({ id: 'keyed', steps: [send] });
  const { runId } = await doubtOf('keyed');
  await showView(page, ui.url, `run/${encodeURIComponent(runId)}`);
  await page.getByRole('link', { name: 'Settle it in the inbox' }).click();
  await card().getByText('Dear Ann').waitFor();
  await button('It happened').click();
  await sees('No later run does it again under this key.');
  await page.getByLabel('Carry the work on').uncheck();
  await button('Record as done').click();
  await button('Carry the work on').waitFor();

  await showView(page, ui.url, '');
  const line = page.getByLabel('Needs attention').getByRole('link', { name: 'keyed' });
  await line.getByText('can go on').waitFor();
  expect(await line.innerText()).not.toMatch(/unknown|pawl resolve/);
  await line.click();
  await sees('which has been settled since');
  await page.goBack();
  await line.waitFor();
  expect(await json('run', 'keyed')).toMatchObject({ status: 'success' });
  await line.waitFor({ state: 'detached' });
  expect(project.read('sent.txt')).toBe('Dear Ann');
});

test('the ledger leads to a doubt, whose dialog keeps the keys when it is settled elsewhere', async () => {
  project.define({ id: 'raced', steps: [{ http: post('/lost/raced'), once: { key: 'raced' } }] });
  const { names } = await doubtOf('raced');
  await showView(page, ui.url, 'ledger');
  await page.getByRole('listitem', { name: 'raced' }).getByRole('link', { name: 'Settle it in the inbox' }).click();
  await button('It happened').click();
  await page.getByLabel('Its link').fill('https://example.com/');
  await json('resolve', ...names, '--not-done');
  await page.getByRole('dialog').getByText('settled meanwhile').waitFor();
  await page.keyboard.type('ja1');
  expect(await page.getByLabel('Its link').inputValue()).toBe('https://example.com/ja1');
  expect(await button(/^Record as done/).isDisabled()).toBe(true);
  await button('Cancel').click();
});

test('the command line looks again with a check, even after its run was terminated', async () => {
  let orders: object[] = [];
  site().on('/orders', () => ({ json: orders }));
  site().on('POST /orders', 'hold');
  const mine = 'steps.list.json.filter(o, o.ref == run.id)';
  const check = {
    steps: [{ id: 'list', http: { url: '${SITE}/orders' } }],
    found: `{{ size(${mine}) > 0 }}`,
    absent: `{{ size(${mine}) == 0 }}`,
    receipt: `{{ ${mine}[0].id }}`,
  };
  const steps = [{ id: 'order', http: post('/orders', '{{ run.id }}'), once: { check } }];
  project.define({ id: 'orders', steps, notify: [{ http: post('/told') }] });
  const runId = await start('orders');
  await site().arrived('POST /orders');
  await (await project.connect()).client.workflow.getHandle(runId).terminate();
  const [{ store, key }] = (await json('status', 'orders')).unknownEffects;
  expect(await json('resolve', store, key, '--show')).toMatchObject({
    sent: [{ label: 'text', text: runId }],
    lookAt: `${site().url}/orders`,
    canLook: true,
  });

  expect(await project.pawl(['resolve', store, key, '--look'])).toMatchObject({ code: 1, json: { found: false } });
  orders = [{ ref: runId, id: 17 }];
  expect(await json('resolve', store, key, '--look', '--retry')).toMatchObject({ status: 'success', output: 17 });
  expect([posted('/orders'), posted('/told')]).toEqual([[runId], []]);
});

test('an executor that was cut off, and so has no `once`, is shown and goes on', async () => {
  const script = `import fs from 'node:fs';
    fs.appendFileSync(process.env.PAWL_PROJECT + '/tries.txt', 'x');
    if (fs.existsSync(process.env.PAWL_PROJECT + '/dies')) process.kill(process.pid, 'SIGKILL');
    console.log('{"stepsCompleted": 1, "stepsTotal": 1}');`;
  project.write('workflows/executors/greet.mjs', script);
  project.write('workflows/greet.json', { id: 'greet', executor: 'executors/greet.mjs', config: { text: 'Hi all' } });
  project.write('dies', '');
  await doubtOf('greet');
  await card().getByText('Hi all').waitFor();
  rmSync(project.path('dies'));
  await button('It did not').click();
  await button('Record as not done and go on').click();
  expect(await retryThatWentOn()).toMatchObject({ status: 'success' });
  expect(project.read('tries.txt')).toBe('xx');
});

const SEND = [
  { id: 'ok', approve: { text: '{{ item }}' } },
  { if: '{{ size(steps.ok.text) > 280 }}', fail: 'The site takes 280 characters, not {{ size(steps.ok.text) }}.' },
];

test('no key or click lands on a draft that was not chosen', async () => {
  const steps = [...SEND, { http: post('/drafts', '{{ steps.ok.text }}') }];
  project.define({ id: 'drafts', steps: [{ each: ['one', 'two', 'three', 'unread'], steps }] });
  project.define({ id: 'count', steps: [{ ask: { prompt: 'How many?', schema: { type: 'integer', maximum: 9 } } }] });
  const [drafts, count] = [await start('drafts'), await start('count')];
  const [[one], [question]] = [await inboxOf(drafts, 4), await inboxOf(count)];

  await open(question.id);
  await page.getByRole('textbox').fill('many');
  await button(/^Answer/).click();
  await page
    .getByRole('alert')
    .getByText('That answer does not fit. It must be a whole number of at most 9.')
    .waitFor();
  await page.getByRole('textbox').press('!');
  await page.getByRole('alert').waitFor({ state: 'detached' });
  const rows = () => page.getByLabel('Waiting').locator('.clipped:not(.grow)').allInnerTexts();
  const before = await rows();
  await json('stop', count);
  await sees('No longer waiting');
  await page.keyboard.type(' and just kaput, ar', { delay: 60 });
  await page.keyboard.press('ControlOrMeta+Enter');
  expect(await page.getByRole('textbox').inputValue()).toContain('many');
  expect(await rows()).toEqual(before);

  await page.getByLabel('Waiting').getByText(one.text).click();
  await button(/^Approve/).dblclick({ delay: 300 });
  await sees('Approved.');
  await page.keyboard.type('aarr');
  await page.keyboard.press('j');
  await button(/^Approve/).click({ trial: true });
  const second = await page.getByRole('textbox').inputValue();
  await page.keyboard.down('a');
  await sees('Approved.');
  await button(/^Next/).dblclick();
  await button(/^Approve/).click({ trial: true });
  await page.keyboard.down('a');
  await page.keyboard.up('a');

  await site().arrived('POST /drafts', 2);
  expect(await inboxOf(drafts, 2)).toHaveLength(2);
  await json('stop', drafts);
  await json('wait', drafts);
  expect(posted('/drafts')).toEqual([one.text, second]);
});

test('an edit and the choice outlast a reload, and a text that would fail is told of at once', async () => {
  const steps = [...SEND, { http: post('/edited', '{{ steps.ok.text }}') }];
  project.define({ id: 'edits', steps: [{ each: ['first', 'second'], steps }] });
  const runId = await start('edits');
  const [first, second] = await inboxOf(runId, 2);
  await open(first.id);
  await page.getByLabel('Waiting').getByText(second.text).click();
  await card().getByText(second.text).waitFor();
  const long = 'x'.repeat(322);
  await page.getByRole('textbox').fill(long);
  await page.reload();
  await page.getByRole('alert').getByText('The site takes 280 characters, not 322.').waitFor();
  expect(await page.getByRole('textbox').inputValue()).toBe(long);
  await button(/^Approve as edited/).click();
  await sees('It was not approved');
  expect(await project.pawl(['approve', second.id, '--text', long])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not 322'),
  });

  await page.getByRole('textbox').fill('Shorter');
  await page.keyboard.press('ControlOrMeta+Enter');
  await sees('Approved.');
  expect(await page.getByRole('alert').count()).toBe(0);
  expect(await page.getByRole('textbox').inputValue()).toBe('Shorter');
  await json('reject', first.id);
  expect(await json('wait', runId)).toMatchObject({ status: 'success' });
  expect(posted('/edited')).toEqual(['Shorter']);
});

test('an answer arrives as the command line would take it', async () => {
  const answers = { a: '1900000000000000035', b: '1.10', c: '{"id": 1900000000000000035}' };
  const steps = Object.keys(answers).map((id) => ({ id, ask: { prompt: `Say ${id}` } }));
  project.define({ id: 'typed', steps, result: '{{ [steps.a, steps.b, steps.c] }}' });
  const runId = await start('typed');
  await open((await inboxOf(runId))[0].id);
  for (const [id, text] of Object.entries(answers)) {
    await page.getByLabel('Waiting').getByText(`Say ${id}`).click();
    await card().getByText(`Say ${id}`).waitFor();
    await page.getByRole('textbox').fill(text);
    await button(/^Answer/).click();
  }
  expect((await json('wait', runId)).output).toEqual([answers.a, '1.10', { id: answers.a }]);
});
