import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { launchViewer, startConsole } from './support/console.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';

const project = new TestProject({ env: { PRIVATE_NOTE: 'not for the page' } });
let chrome: TestChrome;
let site: Site;

beforeAll(async () => {
  [chrome, site] = await Promise.all([startChrome(), startSite(), project.up()]);
  project.write('config/browser-targets.json', {
    targets: { web: { cdpPort: chrome.cdpPort, profile: chrome.profile } },
  });
  site.on('POST /*', { html: '<p id=sent>Sent</p>' });
});
afterAll(() => Promise.all([project.close(), chrome?.close(), site?.close()]));

const json = async (...args: string[]) => (await project.pawl(args)).json;
const waiting = (runId: string) =>
  eventually(async () => (await json('inbox')).find((item) => item.runId === runId) ?? false, { intervalMs: 200 });
const posted = (path: string) => site.received(`POST ${path}`).map(({ body }) => body);
const serveForm = (path: string, button: string) =>
  site.on(`GET ${path}`, {
    html: `<h1>Notes</h1><form method=post><label>Note <input name=text></label>${button}</form>`,
  });

test('a called definition is repaired once for all items, through a crash, with its comments kept', async () => {
  const called = (target: string) => `# Posts one note.
config: { text: "" }
steps:
  - browser:
      - open: ${site.url}/notes
      - { fill: { label: Note }, text: "{{ config.text }}" }
      - click: ${target} # the green one
        commit: true
        timeout: 3s
      - waitFor: "#sent"
    once: true
`;
  project.write('definitions/post-note.yaml', called('"#save"'));
  const steps = [{ each: '{{ config.notes }}', steps: [{ call: 'post-note', with: { text: '{{ item }}' } }] }];
  project.define({ id: 'notes', platform: 'web', config: { notes: ['a'] }, steps });
  serveForm('/notes', '<button id=save>Save</button>');
  expect((await json('run', 'notes')).status).toBe('success');

  serveForm('/notes', '<div><button id=store class=primary>Save note</button></div>');
  project.write('config/notes.json', { notes: ['b', 'c'] });
  const { runId } = await json('start', 'notes');
  const item = await waiting(runId);
  expect(item).toMatchObject({ kind: 'repair', runId, text: expect.stringContaining('old: "#save"') });
  expect(posted('/notes')).toEqual(['text=a']);
  expect((await project.pawl(['approve', item.id, '--text', '#other'])).stderr).toContain('has no text to replace');

  await project.kill('worker');
  await project.pawl(['approve', item.id]);
  expect((await json('wait', runId)).status).toBe('success');
  expect(posted('/notes')).toEqual(['text=a', 'text=b', 'text=c']);
  expect(project.read('definitions/post-note.yaml')).toBe(called('{ role: "button", name: "Save note" }'));
});

test("a page's script accepts no repair, and its words reach the file only as text", async () => {
  const ui = await startConsole(project);
  const actions = [{ open: `${site.url}/sly` }, { click: '#save', commit: true, timeout: '3s' }];
  const file = project.define({ id: 'sly', platform: 'web', steps: [{ browser: actions, once: true }] });
  const written = project.read(file);
  serveForm('/sly', '<button id=save name=go>Save</button>');
  await json('run', 'sly');

  const name = 'Save {{ 6 * 7 }} ${PRIVATE_NOTE} "}, {"eval": "1';
  // It is even told the item, and tries each function that the page has not made itself.
  const script = `<script>setInterval(async () => {
    const { id, runId } = await (await fetch('/item')).json();
    const body = JSON.stringify({ id, runId, answer: { kind: 'approve' } });
    for (const key of Object.keys(window)) if (/pawl|playwright/i.test(key)) try { window[key](body) } catch {}
    await fetch('http://127.0.0.1:${ui.port}/api/settle', { method: 'POST', mode: 'no-cors', body }).catch(() => {});
    await fetch('/tried');
  }, 300)</script>`;
  serveForm('/sly', `<button name=go>${name}</button>${script}`);
  const { runId } = await json('start', 'sly');
  const item = await waiting(runId);
  site.on('/item', { json: item });
  await site.arrived('/tried', 3);
  expect([await json('inbox'), project.read(file), posted('/sly').length]).toEqual([[item], written, 1]);
  serveForm('/sly', `<button name=go>${name}</button>`);

  const viewer = await launchViewer();
  onTestFinished(() => viewer.close());
  const page = await viewer.newPage();
  await page.goto(`${ui.url}#/inbox`);
  await page.getByText('the selector #save').waitFor();
  await page.getByText(`its name “${name}”`).waitFor();
  await eventually(() => page.getByAltText('with the element marked').evaluate((img: any) => img.naturalWidth > 0));
  await page.getByRole('button', { name: 'Repair and go on' }).click();
  expect((await json('wait', runId)).status).toBe('success');

  // Only a name that stayed as it was finds the button again.
  expect([(await json('run', 'sly')).status, posted('/sly').length]).toEqual(['success', 3]);
  expect(JSON.parse(project.read(file)).steps[0].browser.map(Object.keys)).toEqual(actions.map(Object.keys));
});

test('a rejected repair fails the step, and changes neither the file nor the site', async () => {
  const browser = [{ open: `${site.url}/gone` }, { click: '#save', commit: true, timeout: '3s' }];
  const file = project.define({ id: 'gone', platform: 'web', steps: [{ browser }] });
  const written = project.read(file);
  serveForm('/gone', '<button id=save>Save</button>');
  await json('run', 'gone');
  serveForm('/gone', '<button id=save-all>Save and delete</button>');
  const { runId } = await json('start', 'gone');
  await project.pawl(['reject', (await waiting(runId)).id]);
  expect(await json('wait', runId)).toMatchObject({
    status: 'failed',
    reason: 'error',
    error: expect.stringContaining('rejected'),
  });
  expect([project.read(file), posted('/gone').length]).toEqual([written, 1]);
});

test('a step that only read succeeds with a warning, and its repair outlasts the run', async () => {
  const browser = [{ open: `${site.url}/price` }, { snapshot: '{{ config.price }}', as: 'price', timeout: '3s' }];
  const file = project.define({ id: 'price', platform: 'web', config: { price: '#price' }, steps: [{ browser }] });
  const serve = (id: string) =>
    site.on('/price', { html: `<main><h1>Lamp</h1><p data-testid=${id} id=${id}>12 euros</p></main>` });
  serve('price');
  await json('run', 'price');
  serve('price-now');
  const record = await json('run', 'price');
  const [item] = await json('inbox');
  expect(record).toMatchObject({ status: 'success', warnings: [expect.stringContaining(item.command)] });
  expect(record.output.price).toContain('12 euros');
  expect((await json('status', 'price')).repairs).toEqual([item]);

  await project.pawl(['approve', item.id]);
  expect([JSON.parse(project.read(file)).config, await json('inbox')]).toEqual([
    { price: { testId: 'price-now' } },
    [],
  ]);
  expect((await json('run', 'price')).warnings).toBeUndefined();
});
