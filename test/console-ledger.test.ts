import type { Page } from 'playwright-core';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { showView, startConsole } from './support/console.ts';
import { eventually } from './support/eventually.ts';
import { projectAndSite } from './support/project-and-site.ts';
import { useViewer } from './support/viewer.ts';

const { project, site, json, post, posted, start, inboxOf, typeFrom } = projectAndSite();
let ui: Awaited<ReturnType<typeof startConsole>>;
let page: Page;
const viewer = useViewer();

beforeAll(async () => {
  site().on('POST /*', ({ path, json }) => ({ json: { url: `${site().url}${path}/${json.text}` } }));
  [ui, page] = await Promise.all([startConsole(project), viewer.open()]);
});

const loop = (store: string, each: unknown, steps: object[], as = 'item') => ({
  each,
  as,
  dedup: { store, key: `{{ ${as} }}` },
  steps,
});
const send = (path: string, once?: unknown, text = '{{ item }}') => ({ http: post(path, text), once });
const row = (store: string, key: string) =>
  page.getByRole('listitem', { name: key, exact: true }).filter({ hasText: `in ${store},` });
const dialog = () => page.getByRole('dialog');
const forgetButton = () => dialog().getByRole('button', { name: 'Let it be done again' });

async function show(store: string) {
  if (!page.url().endsWith('#/ledger')) await showView(page, ui.url, 'ledger');
  await eventually(async () => {
    // A tab that comes to the front reads at once.
    await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange', { bubbles: true })));
    await page.getByLabel('Store').selectOption(store, { timeout: 700 });
  });
}

/** Yields what the dialog said. */
async function redo(store: string, key: string, meanwhile?: () => Promise<unknown>) {
  await show(store);
  await row(store, key).getByRole('button', { name: 'Do it again' }).click();
  await meanwhile?.();
  await forgetButton().click({ trial: true });
  const said = await dialog().innerText();
  await forgetButton().click();
  await forgetButton().waitFor({ state: 'detached' });
  // This declines the offer of a run.
  await page.keyboard.press('Escape');
  await dialog().waitFor({ state: 'detached' });
  await row(store, key).waitFor({ state: 'detached' });
  return said;
}

/** Runs the workflow, and yields what the site got from that run. */
async function run(id: string, ...args: string[]) {
  const before = posted(`/${id}`).length;
  await json('run', id, ...args);
  return posted(`/${id}`).slice(before);
}

test('a row is found by its text, and is done again from the dialog, without its edit', async () => {
  const rows = [{ id: 1, title: 'Printer is jammed', password: 'hunter2' }];
  const path = `/${'far/'.repeat(40)}sheet`;
  site().on(`POST ${path}`, { json: { url: `${site().url}${path}/41` } });
  const steps = [{ id: 'ok', approve: { text: '{{ item.title }}' } }, send(path, true, '{{ steps.ok.text }}')];
  project.define({
    id: 'sheet',
    steps: [{ each: rows, as: 'item', dedup: { store: 'sheet', key: '{{ item.id }}' }, steps }],
  });
  async function approve(runId: string, ...args: string[]) {
    await json('approve', (await inboxOf(runId))[0].id, ...args);
    await json('wait', runId);
  }
  await approve(await start('sheet'), '--text', 'Edited');

  await show('sheet');
  await page.getByLabel('Search items').fill('printer');
  await row('sheet', '1').getByText('1 · Printer is jammed', { exact: true }).waitFor();
  const [link, room] = await Promise.all(
    ['a.out', '.receipt > .clipped'].map(async (part) => (await row('sheet', '1').locator(part).boundingBox())!),
  );
  expect(link.x).toBeLessThan(room.x);
  expect(link.x + link.width).toBeCloseTo(room.x + room.width, 0);
  const exported = await json('ledger', 'export');
  expect(JSON.stringify(exported)).not.toContain('hunter2');

  await row('sheet', '1').getByRole('button', { name: 'Do it again' }).click();
  await forgetButton().click({ trial: true });
  expect(await dialog().innerText()).toMatch(/Printer is jammed[\s\S]*edit that was approved for it is not kept/);
  await forgetButton().click();
  await dialog().getByRole('button', { name: 'Start' }).click();
  await page.waitForURL(/#\/run/);
  await approve((await json('status', 'sheet')).running[0].runId);
  expect(posted(path)).toEqual(['Edited', 'Printer is jammed']);

  expect((await json('ledger', 'redo', 'sheet', '1')).outlook.join()).not.toContain('edit');
  await project.pawl(['ledger', 'import'], { stdin: JSON.stringify(exported) });
  const { item, outlook, next } = await json('ledger', 'redo', 'sheet', '1', '--dry-run');
  expect([item.words, next]).toEqual(['1 · Printer is jammed', undefined]);
  expect(outlook.join()).toContain('edit');
  expect((await json('ledger', 'reopen', 'sheet', '1')).outlook).toEqual([expect.stringContaining('goes through')]);
});

test('a doubt is named by its row, on the home page and in the inbox', async () => {
  site().on('POST /lost', { status: 500 });
  const dedup = { store: 'lost', key: '{{ item.id }}' };
  project.define({
    id: 'lost',
    steps: [{ each: [{ id: 2, title: 'Door fails' }], as: 'item', dedup, steps: [send('/lost', true, 'x')] }],
  });
  await run('lost');
  await showView(page, ui.url, '');
  await page.getByRole('link', { name: '2 · Door fails' }).click();
  await page.getByRole('button', { name: '2 · Door fails' }).waitFor();
});

test('an item is one row, and doing it again repeats all of its effects, and no other item', async () => {
  project.define({
    id: 'called',
    config: { text: '' },
    steps: [send('/all', { key: 'c-{{ config.text }}' }, 'called-{{ config.text }}')],
  });
  const steps = [
    send('/all', true, 'keyless-{{ item }}'),
    send('/all', { key: '{{ item }}', store: 'rows' }, 'same-{{ item }}'),
    send('/all', { key: '{{ index }}', store: 'elsewhere' }, 'other-{{ item }}'),
    { call: 'called', with: { text: '{{ item }}' } },
    send('/all', undefined, 'plain-{{ item }}'),
  ];
  project.define({ id: 'all', steps: [loop('rows', ['a', 'b'], steps)] });
  const ofA = (await run('all')).slice(0, 5);
  expect(ofA).toEqual(['keyless-a', 'same-a', 'other-a', 'called-a', 'plain-a']);

  await show('rows');
  await eventually(async () => (await row('rows', 'a').locator('a.out').count()) === 4);
  const said = await redo('rows', 'a');
  for (const text of ofA.slice(0, 4)) expect(said).toContain(`${site().url}/all/${text}`);
  expect(said).not.toContain('-b');
  expect(await run('all')).toEqual(ofA);
  expect(await run('all')).toEqual([]);

  // An export carries the ties, and any of the item's keys names it.
  const exported = await json('ledger', 'export');
  await json('ledger', 'redo', 'elsewhere', '0');
  await project.pawl(['ledger', 'import'], { stdin: JSON.stringify(exported) });
  expect((await json('ledger', 'redo', 'rows', 'a', '--dry-run')).effects).toHaveLength(4);
  expect(await run('all')).toEqual([]);
  await redo('rows', 'a');
  expect(await run('all')).toEqual(ofA);
});

test('a nested item is done again alone, and its outer item with all in it', async () => {
  const steps = [
    send('/nested', undefined, 'plain-{{ feed }}'),
    send('/nested', true, 'once-{{ feed }}'),
    loop('entries', ['{{ feed }}1', '{{ feed }}2'], [send('/nested', true)]),
  ];
  project.define({ id: 'nested', steps: [loop('feeds', ['x', 'y'], steps, 'feed')] });
  await run('nested');
  expect(await redo('entries', 'x2')).toContain('are not repeated');
  expect(await run('nested')).toEqual(['x2']);
  expect(await redo('feeds', 'x')).toContain('2 items');
  expect(await run('nested')).toEqual(['plain-x', 'once-x', 'x1', 'x2']);

  const [{ heldBy }] = await json('ledger', 'forget', 'entries', 'y1');
  expect(heldBy).toMatchObject([{ command: 'pawl ledger reopen feeds y' }]);
  await typeFrom(heldBy[0].command, 'y');
  expect(await run('nested')).toEqual(['y1']);
});

test('`forget` names what still holds an item back, and that frees it', async () => {
  project.define({ id: 'held', steps: [loop('held', ['a', 'b'], [send('/held', { key: 'k-{{ item }}' })])] });
  await run('held');
  expect((await json('ledger', 'forget', 'held', 'a'))[0].heldBy).toMatchObject([
    { command: 'pawl ledger forget held k-a' },
  ]);
  expect((await json('ledger', 'forget', 'held', 'k-b'))[0].heldBy).toMatchObject([
    { command: 'pawl ledger redo held b' },
  ]);
  expect((await json('ledger', 'forget', 'held', 'k-a'))[0].heldBy).toBeUndefined();
  await json('ledger', 'redo', 'held', 'b');
  expect(await run('held')).toEqual(['a', 'b']);
});

test('on a slow machine too, the offer of a run takes keys as soon as it replaces the plan', async () => {
  project.define({ id: 'offered', steps: [loop('offered', ['a'], [send('/offered', true)])] });
  await run('offered');
  await show('offered');
  const watch = await page.evaluateHandle(() => {
    const modal: boolean[] = [];
    const added = (changes: MutationRecord[]) => changes.flatMap(({ addedNodes }) => [...addedNodes]);
    new MutationObserver((changes) => {
      for (const node of added(changes)) if (node instanceof HTMLDialogElement) modal.push(node.matches(':modal'));
    }).observe(document.body, { childList: true });
    return modal;
  });
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Emulation.setCPUThrottlingRate', { rate: 6 });
  await redo('offered', 'a').finally(() => devTools.send('Emulation.setCPUThrottlingRate', { rate: 1 }));
  expect(await watch.jsonValue()).toEqual([true, true]);
});

test('a run is offered for a workflow that is newer than what the page knows', async () => {
  let answer = () => {};
  let isAnswered: Promise<void> | undefined;
  await page.route('**/api/overview?*', (route) => isAnswered?.then(() => route.continue()) ?? route.abort());
  onTestFinished(() => page.unrouteAll({ behavior: 'ignoreErrors' }));
  project.define({ id: 'newer', steps: [loop('newer', ['a'], [send('/newer', true)])] });
  await run('newer');
  await show('newer');
  isAnswered = new Promise((resolve) => (answer = resolve));
  await row('newer', 'a').getByRole('button', { name: 'Do it again' }).click();
  await dialog().getByText('/newer/a').waitFor();
  expect(await forgetButton().isDisabled()).toBe(true);
  answer();
  await forgetButton().click();
  await dialog().getByText('The item is free').waitFor();
  await page.keyboard.press('Escape');
  await dialog().waitFor({ state: 'detached' });
});

test('a key that items share is kept unless it is ticked', async () => {
  const steps = [send('/shared', { key: 'folder' }, 'folder'), send('/shared', true)];
  project.define({ id: 'shared', steps: [loop('shared', ['a', 'b'], steps)] });
  await run('shared');
  expect(await redo('shared', 'a')).toContain('with 1 other item');
  expect(await run('shared')).toEqual(['a']);
  await redo('shared', 'b', async () => {
    await dialog().getByRole('checkbox').check();
    await dialog().getByText('2 effects').waitFor();
  });
  expect(await run('shared')).toEqual(['folder', 'b']);
});

test('an unfinished item loses its kept work, and the dialog says so', async () => {
  site().on('POST /fails', { status: 500 });
  const steps = [send('/half'), send('/half', { key: '{{ index }}' }, 'keyed'), send('/fails', true)];
  project.define({ id: 'half', steps: [loop('halves', ['a'], steps)] });
  await run('half');
  expect(await redo('halves', 'a')).toMatch(/1 effect may have happened[\s\S]*finished steps run again/);
  site().on('POST /fails', { json: {} });
  expect([await run('half'), posted('/fails')]).toEqual([
    ['a', 'keyed'],
    ['a', 'a'],
  ]);
});

test('a `once.key` alone is done again, and the filter lets go of its store when that is empty', async () => {
  project.define({ id: 'alone', steps: [send('/alone', { key: 'hello' }, 'hello')] });
  await run('alone');
  await redo('alone', 'hello');
  await row('entries', 'x1').waitFor();
  expect(await page.getByLabel('Store').inputValue()).toBe('');
  expect(await run('alone')).toEqual(['hello']);
});

test('nothing is forgotten while a run holds the item, or that the dialog did not show', async () => {
  const steps = [send('/busy', { key: 'k' }), { wait: { signal: 'go' } }];
  project.define({ id: 'busy', steps: [loop('busy', ['a'], steps)] });
  const runId = await start('busy');
  await eventually(async () => (await json('ledger', 'list', 'busy'))[1]?.state === 'done');
  await show('busy');
  await row('busy', 'a').getByRole('button', { name: 'Do it again' }).click();
  await dialog().getByText(`Run ${runId} holds`).waitFor();
  expect(await forgetButton().isDisabled()).toBe(true);
  await page.keyboard.press('Escape');
  expect((await project.pawl(['ledger', 'redo', 'busy', 'k'])).code).toBe(1);

  await show('alone');
  await row('alone', 'hello').getByRole('button', { name: 'Do it again' }).click();
  await forgetButton().click({ trial: true });
  await json('ledger', 'forget', 'alone', 'hello');
  await run('alone');
  await forgetButton().click();
  await dialog().getByText('has changed meanwhile').waitFor();
  await page.keyboard.press('Escape');
  expect(await run('alone')).toEqual([]);
});

test('an imported doubt, which no inbox lists, is settled in its row', async () => {
  const changedAt = new Date().toISOString();
  const keys = [{ kind: 'once', store: 'moved', key: 'k', state: 'unknown', reason: 'No answer', changedAt }];
  await project.pawl(['ledger', 'import'], { stdin: JSON.stringify({ version: 1, keys }) });
  await show('moved');
  await row('moved', 'k').getByRole('button', { name: 'It did not' }).click();
  await dialog().getByRole('button', { name: 'Record as not done' }).click();
  await dialog().waitFor({ state: 'detached' });
  project.define({ id: 'moved', steps: [send('/moved', { key: 'k' }, 'again')] });
  expect(await run('moved')).toEqual(['again']);
});

test('of more keys than the first page is made of, the oldest is found first by its exact name', async () => {
  const keys = Array.from({ length: 270 }, (_, at) => ({
    kind: 'dedup',
    store: 'many',
    key: `n${at + 1}`,
    state: 'done',
    changedAt: new Date(Date.UTC(2026, 0, 1, 0, at)).toISOString(),
  }));
  await project.pawl(['ledger', 'import'], { stdin: JSON.stringify({ version: 1, keys }) });
  const fresh = await startConsole(project);
  await page.goto(`${fresh.url}#/ledger`);
  await page.getByLabel('Store').selectOption('many');
  await page.getByText('270 items').waitFor();
  await page.getByLabel('Search items').fill('n1');
  await page.getByText('111 items').waitFor();
  expect(await page.locator('.ledger > li').first().getAttribute('aria-label')).toBe('n1');
  await redo('many', 'n1');
  await page.getByText('110 items').waitFor();
});
