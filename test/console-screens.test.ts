import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { showView, startConsole } from './support/console.ts';
import { eventually } from './support/eventually.ts';
import { startNtfy, withoutNtfy } from './support/ntfy.ts';
import { TestProject } from './support/project.ts';
import { asPerson } from './support/recording.ts';
import { type Site, startSite } from './support/site.ts';
import { useViewer } from './support/viewer.ts';
import { SECRET, send } from './support/webhooks.ts';

const project = new TestProject();
let ui: Awaited<ReturnType<typeof startConsole>>;
let page: Page;
/** The Chrome that records and runs. */
let chrome: TestChrome;
let site: Site;
const viewer = useViewer();

beforeAll(async () => {
  project.write('.env', `HOOK_SECRET=${SECRET}`);
  const starting = [startConsole(project), viewer.open(), startChrome(), startSite(), project.up()] as const;
  [ui, page, chrome, site] = await Promise.all(starting);
  project.write('config/browser-targets.json', {
    targets: { web: { cdpPort: chrome.cdpPort, profile: chrome.profile } },
  });
  site.on('POST /*', { html: '<p role=status>Saved</p>' });
});
afterAll(() => Promise.all([project, chrome, site].map((each) => each?.close())));

const visit = (route: string, url = ui.url) => showView(page, url, route);
const press = (name: string | RegExp) => page.getByRole('button', { name, exact: true }).last().click();
const sees = (text: string | RegExp) => page.getByText(text).first().waitFor();
const json = async (...args: string[]) => (await project.pawl(args)).json;
const posted = (path: string) => site.received(`POST ${path}`).map(({ body }) => body);
const serveForm = (path: string, more = '<button id=save>Save</button>') =>
  site.on(`GET ${path}`, { html: `<form method=post><label>Title <input name=title></label>${more}</form>` });

describe('Record', () => {
  beforeAll(() => void project.write('notes.csv', 'title\nFirst\nSecond\nThird\n'));

  async function begin(id: string, table = 'notes.csv') {
    serveForm(`/${id}`, '<button>Save</button><canvas></canvas>');
    await visit('record');
    await page.getByLabel('Name').fill(id);
    await page.getByLabel('Address').fill(` ${site.url}/${id} `);
    await page.getByLabel('Table').fill(table);
    await press('Start recording');
  }

  async function saveFirstRow(id: string, before?: (tab: Page) => Promise<unknown>) {
    await sees('Do one row of notes.csv');
    await asPerson(chrome, async (pages) => {
      const tab = await eventually(() => pages().find((each) => each.url().endsWith(`/${id}`)) ?? false);
      tab.setDefaultTimeout(120_000);
      await before?.(tab);
      await tab.getByLabel('Title').click();
      await tab.keyboard.type('First');
      await tab.getByRole('button', { name: 'Save' }).click();
      await tab.getByText('Saved').waitFor();
    });
    await sees('click button "Save"');
  }

  test('one row is recorded through a reload, opens in the editor, and the run does the other rows', async () => {
    await begin('notes', 'missing.csv');
    await page.getByRole('alert').getByText('missing.csv').waitFor();
    await sees('really happens');
    await page.getByLabel('Table').fill('notes.csv');
    await press('Start recording');
    await saveFirstRow('notes', (tab) => tab.locator('canvas').click());

    await visit('');
    await page.reload();
    await page.getByRole('link', { name: 'Show the recording' }).click();
    await sees('pawl cannot record a click at a place in a drawing');
    await sees('fill label "Title"');
    await press('Finish');
    await page.getByRole('textbox', { name: 'Definition' }).getByText('row.title').first().waitFor();
    const advice = page.getByLabel('About this recording');
    expect(await advice.textContent()).toMatch(/Not recorded here.*The row "First" is marked done/);

    expect((await json('run', 'notes')).status).toBe('success');
    expect(posted('/notes')).toEqual(['title=First', 'title=Second', 'title=Third']);
    await press('Dismiss this note');
    await advice.waitFor({ state: 'detached' });
  });

  test('a cancelled recording leaves no file, and the row that the site has stays done, as the dialog says', async () => {
    await begin('dropped');
    await saveFirstRow('dropped');
    await press('Cancel');
    await page.getByRole('dialog').getByText('The row "First" is marked done').waitFor();
    await press('Discard it');
    await sees('was cancelled');
    expect(existsSync(project.path('definitions/dropped.yaml'))).toBe(false);
    await eventually(async () => expect(JSON.stringify(await json('ledger', 'export', 'dropped'))).toContain('First'));
    expect((await chrome.tabs()).filter(({ url }) => url.endsWith('/dropped'))).toEqual([]);
  });

  test('it waits while a run has the browser, and says so only until then', async () => {
    site.on('/held', 'hold');
    project.define({
      id: 'holds',
      platform: 'web',
      steps: [{ browser: [{ open: `${site.url}/held`, timeout: '2m' }] }],
    });
    const { runId } = await json('start', 'holds');
    const held = await site.arrived('/held');
    await begin('patient');
    await sees(`Waiting for the browser, which ${runId} is using`);
    held.reply({ html: 'Free' });
    await sees('Do one row of notes.csv');
    expect(await page.getByText('Waiting for the browser').count()).toBe(0);
    await press('Finish');
    await sees('has no action, so no file was written');
  });

  test.each([
    ['SIGINT', 'The row "First" is marked done'],
    ['SIGKILL', /`?pawl ui`? ended during this recording.*The row "First" is marked done/],
  ] as const)('%s to `pawl ui` loses neither the file nor the advice', async (signal, advice) => {
    const id = signal.toLowerCase();
    await begin(id);
    await saveFirstRow(id);
    await eventually(() => project.read('.pawl/console-recording.json').includes('First'));
    ui.command.child.kill(signal);
    const { stderr } = await ui.command.done;
    expect(stderr.includes(`Wrote definitions/${id}.yaml`)).toBe(signal === 'SIGINT');
    ui = await startConsole(project, ui.port);
    await page.getByLabel('About this recording').filter({ hasText: advice }).waitFor();
    expect(project.read(`definitions/${id}.yaml`)).toMatch(/row\.title.*commit: true/s);
  });
});

test('a repair shows old beside new and the change to its file, and writes just that', async () => {
  const file = 'definitions/mended.yaml';
  const written = (target: string) => `platform: web
steps:
  - browser:
      - open: ${site.url}/mended
      - click: ${target} # the green one
        commit: true
        timeout: 3s
`;
  project.write(file, written('"#save"'));
  serveForm('/mended');
  await json('run', 'mended');
  serveForm('/mended', '<button id=store>Save note</button>');
  const { runId } = await json('start', 'mended');
  const { id, repair } = await eventually(async () => (await json('inbox'))[0] ?? false, { intervalMs: 200 });
  await visit(`inbox/${id}`);
  const side = (name: string) => page.getByRole('blockquote', { name }).textContent();
  expect(await side('Before')).toMatch(/the button “Save”.*the selector #save/);
  expect(await side('Now')).toMatch(/the button “Save note”.*its name “Save note”/);
  await eventually(() => page.getByAltText('with the element marked').evaluate((img: any) => img.naturalWidth > 0));
  const newLine = await page.getByRole('figure').locator('pre.good').textContent();
  await sees(repair.outcomes.approve);

  project.write(file, written('"#other"'));
  await page.reload();
  await page.getByRole('alert').getByText('no longer has').waitFor();
  expect(await page.getByRole('button', { name: 'Repair and go on' }).isDisabled()).toBe(true);
  project.write(file, written('"#save"'));
  await page.reload();

  expect(posted('/mended')).toHaveLength(1);
  await press(/^Repair and go on/);
  expect((await json('wait', runId)).status).toBe('success');
  expect(posted('/mended')).toHaveLength(2);
  expect(project.read(file).split('\n')[4]).toBe(newLine!.trimEnd());
});

test('triggers are applied, paused and resumed, and the site sees what each dialog has said', async () => {
  const define = (schedule: object) =>
    project.define({
      id: 'watch',
      schedule,
      on: { webhook: { secret: '${HOOK_SECRET}' }, files: { path: 'drop/*.txt', settle: '1s' } },
      concurrency: 20,
      steps: [
        { if: "{{ input.?text.orValue('') == 'bad' }}", fail: 'A bad event' },
        { if: "{{ input.?text.orValue('') == 'slow' }}", wait: '3s' },
        { http: { url: `${site.url}/watch`, json: { run: '{{ run.id }}' } } },
      ],
    });
  const seen = (kind: string) => posted('/watch').filter((body) => body.includes(`watch/${kind}`)).length;
  const row = (name: string) => page.getByRole('listitem', { name, exact: true });
  async function confirm(verb: string, ...promises: string[]) {
    await press(verb);
    const dialog = page.getByRole('dialog');
    for (const promise of promises) await dialog.getByText(promise).waitFor();
    await dialog.getByRole('button', { name: verb }).click();
    await dialog.waitFor({ state: 'detached' });
  }

  define({ cron: '30 9 1 7 *', timezone: 'Asia/Tokyo' });
  project.write('drop/old.txt', 'Here already');
  await visit('workflow/watch');
  await row('Webhook').getByText('not applied').waitFor();
  await confirm('Apply', 'So do those that are there already');
  await eventually(() => seen('file') === 1);
  expect(
    await page
      .getByLabel('Next times')
      .getByText(/Jul 1, .*9:30:00/)
      .count(),
  ).toBe(3);
  const url = (await row('Webhook').locator('code').textContent())!;
  const hook = (body: string) => send(url, body, { authorization: `Bearer ${SECRET}`, 'idempotency-key': body });
  const failing = await hook('bad');
  await json('wait', failing.runId);
  // A broken file holds its events in the queue.
  define({ cron: 'at noon' });
  await hook('queued');
  await row('Queue').getByText('1 event').waitFor();
  await row('Failed').getByRole('link', { name: failing.runId }).waitFor();
  await sees('Nothing can be applied');
  expect(await page.content()).not.toContain(SECRET);

  await confirm('Pause', 'Its times pass without a run', 'requests are refused', 'New files wait', 'queued runs go on');
  define({ every: '1s' });
  await row('Schedule').getByText('Its file now says “every 1s”').waitFor();
  await confirm('Apply', 'It stays paused');
  project.write('drop/new.txt', 'While paused');
  expect(await hook('refused')).toMatchObject({ status: 503 });
  const { meaning } = (await json('schedule', 'list')).find(({ kind }) => kind === 'webhook');
  await row('Webhook').getByText(meaning).waitFor();
  await visit('');
  await row('watch').getByText('schedule paused').waitFor();
  await page.getByLabel('Needs attention').getByText('1 failed event').waitFor();
  // A run by hand goes the whole way that a slot's or a file's would, and takes longer than both need to come.
  await json('run', 'watch', '-i', '{"text": "slow"}');
  await eventually(() => seen('hook') === 1);
  expect([seen('scheduled'), seen('file')]).toEqual([0, 1]);

  await visit('workflow/watch');
  await confirm('Resume', 'Each of its times starts a real run');
  await hook('after');
  await eventually(() => seen('scheduled') > 0 && seen('hook') === 2 && seen('file') === 2);
  await json('schedule', 'remove', 'watch');
});

// Nothing runs in these, so they start no server.
describe('a bare folder', () => {
  async function openBare(route: string) {
    const bare = new TestProject();
    onTestFinished(() => bare.close());
    await visit(route, (await startConsole(bare)).url);
    return bare;
  }

  test('leads to a first workflow, before `pawl init` and after it', async () => {
    const bare = await openBare('');
    await sees('Make your first workflow');
    await page.getByRole('link', { name: 'Record a task' }).click();
    await sees('no browser to record in');
    await press('Set up the project');
    await press('Set up');
    expect(await page.getByLabel('Browser profile').inputValue()).toBe('web');

    await page.getByRole('link', { name: 'Home' }).click();
    await page.getByText('Shipped with pawl').waitFor();
    await press('Try hf-papers-to-x');
    expect(await page.getByRole('radio', { name: 'Practice' }).isChecked()).toBe(true);
    await press('Cancel');
    await press('Write a workflow');
    await page.getByLabel('Name').fill('mine');
    await press('Create');
    await page.getByRole('textbox', { name: 'Definition' }).getByText('Say hello').waitFor();
    expect(existsSync(bare.path('definitions/mine.yaml'))).toBe(true);
    await page.getByRole('link', { name: 'Home' }).click();
    await page.getByRole('listitem', { name: 'mine' }).waitFor();
    expect(await page.getByText('Make your first workflow').count()).toBe(0);
  });

  test.skipIf(withoutNtfy)('leads to a channel, which is tested, and shows none of its secrets', async () => {
    const [bare, ntfy] = await Promise.all([openBare('notices'), startNtfy()]);
    onTestFinished(() => ntfy.close());
    const answers: Promise<string>[] = [];
    page.on('response', (response) => answers.push(response.text().catch(() => '')));
    onTestFinished(() => void page.removeAllListeners('response'));
    const [line, topic] = /NTFY_TOPIC=(.+)/.exec((await page.getByText('NTFY_TOPIC=').textContent())!)!;
    const [token, password, botToken] = [await ntfy.addUser(), randomBytes(9).toString('hex'), '12:practiceOnlyToken'];
    const setUp = async (settings: object) => {
      bare.write('config/notify.json', settings);
      await page.reload();
    };
    const channel = (name: string) => page.getByRole('listitem', { name, exact: true });
    const tried = (name: string, outcome: RegExp) =>
      channel(name)
        .getByRole('button')
        .click()
        .then(() => channel(name).getByText(outcome).waitFor());

    await setUp({ ntfy: `${ntfy.url}/${topic}` });
    await page.getByRole('alert').getByText('"ntfy" must be a map').waitFor();
    const settings = {
      ntfy: { url: `${ntfy.url}/\${NTFY_TOPIC}`, token },
      telegram: { token: botToken, chat: 7, url: site.url },
      email: { to: 'me@example.com' },
    };
    await setUp(settings);
    await channel('ntfy').getByText('${NTFY_TOPIC} is not set').waitFor();

    bare.write('.env', `${line}\nSMTP_URL=smtp://me:${password}@${new URL(site.url).host}`);
    await page.reload();
    await tried('ntfy', /Sent\. Drafts will have buttons/);
    expect(await ntfy.messages(topic!)).toMatchObject([{ title: 'pawl: a test' }]);
    expect(site.received('/bot*')).toEqual([]);
    await tried('Telegram', /Not sent.*did not answer as Telegram does/);
    const told = (await Promise.all(answers)).join('\n');
    expect(told).toContain('me@example.com');
    for (const secret of [topic!, token, password, botToken]) expect(told).not.toContain(secret);
  });
});
