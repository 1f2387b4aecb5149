import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import type { Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ConsoleClient } from '../src/client/console/console-client.ts';
import { showView, startConsole } from './support/console.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { useViewer } from './support/viewer.ts';

const project = new TestProject();
let ui: Awaited<ReturnType<typeof startConsole>>;
let page: Page;
const viewer = useViewer();

beforeAll(async () => {
  [ui, page] = await Promise.all([startConsole(project), viewer.open()]);
});
afterAll(() => project.close());

const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true }).last();
const keys = async (...chords: string[]) => {
  for (const chord of chords) await page.keyboard.press(chord.replace('Mod', 'ControlOrMeta'));
};
const code = (tab = page) => tab.getByRole('textbox', { name: 'Definition' });
const components = () => page.getByLabel('Components').getByRole('button');
const unsaved = () => page.locator('h1').getByText('not saved');

async function open(file: string, content?: unknown, tab = page) {
  if (content !== undefined) project.write(file, content);
  await showView(tab, ui.url, `edit/${encodeURIComponent(file)}`);
  await tab.getByRole('heading', { name: file }).waitFor();
}

async function append(text: string, tab = page) {
  await code(tab).click();
  await tab.keyboard.press('ControlOrMeta+End');
  await tab.keyboard.insertText(text);
}

async function save() {
  await unsaved().waitFor();
  await keys('Mod+s');
  await unsaved().waitFor({ state: 'detached' });
}

/** A tab reads afresh when one comes back to it, which spares the wait for its next poll. */
const notices = (what: Locator) =>
  eventually(async () => {
    await what.page().evaluate('dispatchEvent(new Event("visibilitychange"))');
    return what.first().isVisible();
  });

const STEPS = 'steps:\n  - shell: one\n';
const dialog = (id: number) => ({ type: 'dialog', id, prompt: `Task ${id}` });
const idsIn = (file: string) => JSON.parse(project.read(file)).components.map(({ id }: any) => id);

describe('undo', () => {
  test("it takes back one's own line and not another's, also after the changes were dropped", async () => {
    const file = 'definitions/undo.yaml';
    await open(file, STEPS);
    await append('  - shell: mine\n');
    await save();
    project.write(file, `${project.read(file)}  - shell: theirs\n`);
    await notices(code().getByText('theirs'));
    await keys('Mod+z');
    await save();
    expect(project.read(file)).toBe(`${STEPS}  - shell: theirs\n`);

    await append('  - shell: dropped\n');
    project.write(file, `name: Theirs\n${project.read(file)}`);
    await notices(button('Drop my changes'));
    await button('Drop my changes').click();
    await code().getByText('name').click();
    await keys('Mod+z');
    await save();
    expect(project.read(file)).toBe(`name: Theirs\n${STEPS}  - shell: theirs\n  - shell: dropped\n`);
  });

  test('in the search box it takes back the search, and never a line of the file', async () => {
    const file = 'definitions/search.yaml';
    await open(file, STEPS);
    await append('# Mine');
    await keys('Mod+f');
    await page.keyboard.type('one');
    await keys('Mod+z');
    expect(await page.getByRole('textbox', { name: 'Find' }).inputValue()).not.toBe('one');
    await keys('Mod+z', 'Mod+z', 'Mod+z', 'Mod+z');
    await save();
    expect(project.read(file)).toBe(`${STEPS}# Mine`);
  });

  test('two tabs show one draft, and each undoes only what was typed in it', async () => {
    const file = 'definitions/tabs.yaml';
    await open(file, STEPS);
    await append('  - shell: first\n');
    const other = await page.context().newPage();
    await open(file, undefined, other);
    await append('  - shell: second\n', other);
    await other.keyboard.press('ControlOrMeta+s');
    await unsaved().waitFor({ state: 'detached' });
    await other.close();
    await code().getByText('second').click();
    await keys('Mod+z');
    await save();
    expect(project.read(file)).toBe(`${STEPS}  - shell: second\n`);
  });

  test("a double click on a Flow's bin deletes one, and form, tree and text share a history", async () => {
    const file = 'Flow/bin.Flow.json';
    await open(file, { components: [0, 1, 2].map(dialog) });
    const written = project.read(file);
    await components().nth(1).click();
    await button('Delete this component').dblclick();
    await save();
    expect(idsIn(file)).toEqual([0, 2]);

    await button('Add dialog').click();
    await page.getByRole('textbox', { name: 'Prompt' }).fill('Typed');
    await button('JSON').click();
    await append('\n\n');
    await keys('Mod+z', 'Mod+z');
    await code().getByText('Typed').waitFor({ state: 'detached' });
    await button('Form').click();
    await button('Undo').click();
    await page.getByRole('textbox', { name: 'Prompt' }).click();
    await keys('Mod+z');
    expect(await page.getByRole('textbox', { name: 'Prompt' }).inputValue()).toBe('Task 1');
    await save();
    expect(project.read(file)).toBe(written);
    await keys('Mod+Shift+z', 'Mod+y');
    await save();
    expect(idsIn(file)).toEqual([0, 2, 3]);
  });
});

describe('drafts', () => {
  test('one outlasts a closed tab and a rename, and can then be moved to the renamed file', async () => {
    const [file, renamed] = ['definitions/before.yaml', 'definitions/after.yaml'];
    const text = 'description: Moves\nsteps:\n  - shell: moving\n';
    await open(file, text);
    await append('  - shell: unsaved\n');
    const next = await page.context().newPage();
    await page.close();
    page = next;
    rmSync(project.path(file));
    project.write(renamed, `name: Renamed\n${text}`);

    await showView(page, ui.url, 'edit');
    await page.getByRole('link', { name: 'before.yaml' }).click();
    await code().getByText('unsaved').waitFor();
    await button('Move my changes there').click();
    await button('Compare and merge').click();
    await button('Merge').click();
    await save();
    expect(project.read(renamed)).toBe(`name: Renamed\n${text}  - shell: unsaved\n`);
    expect(await page.getByText('Drafts without a file').count()).toBe(0);
  });

  test('one whose file was deleted outlasts a reload and an undo, and is saved anew', async () => {
    const file = 'definitions/deleted.yaml';
    await open(file, STEPS);
    await append('# Mine');
    rmSync(project.path(file));
    await page.reload();
    await page.getByText('no longer on disk').waitFor();
    await button('Undo').click();
    await button('Redo').click();
    await save();
    expect(project.read(file)).toBe(`${STEPS}# Mine`);
  });

  test("a Flow's goes along when the Flow is renamed here", async () => {
    await open('Flow/old.Flow.json', { name: 'old', components: [dialog(0)] });
    await page.getByRole('textbox', { name: 'Prompt' }).fill('Unsaved');
    await button('Rename').click();
    await page.getByLabel('Name', { exact: true }).fill('new');
    await keys('Enter');
    await page.getByRole('link', { name: 'new', exact: true }).waitFor();
    expect(JSON.parse(project.read('Flow/new.Flow.json'))).toMatchObject({
      name: 'new',
      components: [{ prompt: 'Unsaved' }],
    });
    await page.getByRole('heading', { name: 'Flow/new.Flow.json' }).waitFor();
    expect(await page.getByTitle('Not saved').count()).toBe(0);
  });

  test('another project on the same port is offered none', async () => {
    const file = 'definitions/port.yaml';
    await open(file, STEPS);
    await append('# Private');
    async function serve(served: TestProject) {
      await page.goto('about:blank');
      ui.command.child.kill();
      await ui.command.done;
      ui = await startConsole(served, ui.port);
      await open(file);
    }
    const other = new TestProject();
    try {
      other.write(file, STEPS);
      await serve(other);
      expect(await code().textContent()).not.toContain('Private');
      expect(await page.getByTitle('Not saved').count()).toBe(0);
    } finally {
      await serve(project);
      await other.close();
    }
    await save();
    expect(project.read(file)).toBe(`${STEPS}# Private`);
  });
});

describe('a change on disk', () => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

  test('it is shown as a difference, and merged as chosen into a file that keeps its encoding', async () => {
    const file = 'definitions/clash.yaml';
    await open(file, utf16('name: Größe\nsteps:\n  - shell: one'));
    await append(' mine');
    const theirs = utf16('name: Breite\nsteps:\n  - shell: one theirs');
    project.write(file, theirs);
    await keys('Mod+s');
    const clash = page.getByRole('group', { name: 'Both changed line 3' });
    await clash.getByRole('deletion').getByText('theirs').waitFor();
    await clash.getByRole('insertion').getByText('mine').waitFor();
    expect(await button('Merge').isDisabled()).toBe(true);
    expect(readFileSync(project.path(file))).toEqual(theirs);

    await clash.getByRole('radio', { name: 'Mine' }).check();
    await button('Merge').click();
    await save();
    expect(readFileSync(project.path(file))).toEqual(utf16('name: Breite\nsteps:\n  - shell: one mine'));
    await keys('Mod+z');
    await save();
    expect(readFileSync(project.path(file))).toEqual(theirs);
  });

  test('lines that both sides added in one place are not merged until the user has chosen', async () => {
    const file = 'definitions/added.yaml';
    await open(file, 'steps:\n  - shell: one');
    await append('\nname: Mine');
    project.write(file, 'steps:\n  - shell: one\nname: Theirs');
    // On a busy machine, timers fire after the page has been drawn again.
    await page.evaluate('timer = setTimeout; setTimeout = (work, ms = 0) => timer(work, ms + 200); 0');
    await keys('Mod+s');
    const clash = page.getByRole('group', { name: 'Both changed line 3' });
    await clash.waitFor().finally(() => page.evaluate('setTimeout = timer; 0'));
    expect(await button('Merge').isDisabled()).toBe(true);
    await clash.getByRole('radio', { name: 'Mine' }).check();
    await button('Merge').click();
    await save();
    expect(project.read(file)).toBe('steps:\n  - shell: one\nname: Mine');
  });

  test.each([
    ['CRLF', (text: string) => Buffer.from(text.replaceAll('\n', '\r\n'))],
    ['CR', (text: string) => Buffer.from(text.replaceAll('\n', '\r'))],
    ['a BOM', (text: string) => Buffer.from(`\ufeff${text}`)],
    ['UTF-16 BE', (text: string) => utf16(text).swap16()],
  ])('a Flow saved with %s is imported, edited and renamed as it is', (name, spell) => {
    const client = new ConsoleClient(project);
    const text = '{\n"components": [{"type": "dialog", "prompt": "Größe"}]\n}';
    const imported = client.importFlow(`${name}.json`, spell(text));
    expect(imported.text).toBe(text);
    const saved = client.saveFile({ ...imported, text: `\n${text}` });
    const { file } = client.saveFlowAs(`${name} 2`, saved.text, saved);
    expect(readFileSync(project.path(file))).toEqual(spell(`\n${text}`));
  });
});

describe('Run', () => {
  const touching = (name: string) => `id: shared\nsteps:\n  - exec: [touch, ${name}]\n`;

  test('an id that another file has is the problem that `validate` gives, and nothing runs', async () => {
    project.write('definitions/original.yaml', touching('original-ran'));
    await open('definitions/pasted.yaml', '');
    await append(touching('pasted-ran'));
    const problem = page.getByLabel('Problems').getByText('original.yaml has the id "shared" too, so neither runs');
    await problem.waitFor();
    await save();
    expect((await project.pawl(['validate'])).stderr).toContain('has the id "shared" too, so neither runs');
    expect(await button('Run').isDisabled()).toBe(true);
    await page.getByRole('link', { name: 'pasted.yaml' }).waitFor();

    await button('Delete').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await page.getByText('Pick a workflow').waitFor();
    expect(['pasted', 'original'].map((name) => existsSync(project.path(`definitions/${name}.yaml`)))).toEqual([
      false,
      true,
    ]);
  });

  test('Delete says beforehand that an open run is in its way, as `delete --dry-run` does', async () => {
    await open('definitions/busy.yaml', 'id: busy\nsteps:\n  - wait: 1h\n');
    const { runId } = (await project.pawl(['start', 'busy'])).json;
    await button('Delete').click();
    const dialog = page.getByRole('dialog');
    await dialog.getByText('is still running').waitFor();
    expect(await dialog.getByRole('button', { name: 'Delete' }).isDisabled()).toBe(true);
    const asked = await project.pawl(['delete', 'busy', '--dry-run']);
    expect([asked.code, asked.json.refusal]).toEqual([1, expect.stringContaining(`is still running, as ${runId}`)]);

    await project.pawl(['stop', runId, '--now']);
    await dialog.getByText('Its history and ledger keys are kept').waitFor();
    expect((await project.pawl(['delete', 'busy', '--dry-run'])).code).toBe(0);
    expect(existsSync(project.path('definitions/busy.yaml'))).toBe(true);
    await dialog.getByRole('button', { name: 'Cancel' }).click();
  });

  test('it refuses if another file takes the id, or the file changes, while its dialog is open', async () => {
    rmSync(project.path('definitions/original.yaml'), { force: true });
    const file = 'workflows/shown.yaml';
    await open(file, touching('shown-ran'));
    await button('Run').click();
    project.write('definitions/usurper.yaml', touching('usurper-ran'));
    await button('Start').click();
    await page.getByRole('dialog').getByText('names definitions/usurper.yaml').waitFor();
    await notices(page.getByLabel('Problems').getByText('so this file is ignored'));

    renameSync(project.path('definitions/usurper.yaml'), project.path(file));
    await button('Start').click();
    await page.getByRole('dialog').getByText('has just changed on disk').waitFor();
    await button('Cancel').click();
    await notices(code().getByText('usurper-ran'));
    await button('Run').click();
    await button('Start').click();
    await page.locator('h1 .badge', { hasText: 'success' }).waitFor();
    expect(readdirSync(project.root).filter((name) => name.endsWith('-ran'))).toEqual(['usurper-ran']);
    expect((await project.pawl(['history', 'shared', '--json'])).json).toHaveLength(1);
  });
});

test('an id counts as it is typed, so a save in its field has it and the next click moves nothing', async () => {
  const file = 'Flow/ids.Flow.json';
  const logic = { type: 'logic', id: 2, prompt: 'Done?', goto_true: 3, goto_false: 1 };
  await open(file, { components: [dialog(0), dialog(1), logic, dialog(3)] });
  await components().nth(1).click();
  const id = page.getByLabel('Id', { exact: true });
  await id.selectText();
  await page.keyboard.type('35');
  await save();
  expect(JSON.parse(project.read(file)).components).toEqual([
    dialog(0),
    { ...logic, goto_false: 35 },
    dialog(3),
    { ...dialog(1), id: 35 },
  ]);

  await page.getByRole('textbox', { name: 'Prompt' }).fill('Changed');
  await id.fill('2');
  await keys('Mod+s');
  await page.getByText('Id is taken').waitFor();
  await id.fill('1');
  const listed = await components().allTextContents();
  await components().nth(2).click();
  expect(await components().allTextContents()).toEqual(listed);
  expect(await page.getByRole('textbox', { name: 'Question' }).inputValue()).toBe('Done?');
  expect(project.read(file)).not.toContain('Changed');
});

test('YAML is indented, completed and checked as it is typed, and Tab leaves it after Escape', async () => {
  const file = 'definitions/typed.yaml';
  await open(file, '');
  await code().click();
  await page.keyboard.insertText('steps:');
  await keys('Enter');
  await page.keyboard.insertText('- shell: echo 1');
  await keys('Enter');
  await page.keyboard.type('onEr');
  await page.getByRole('option', { name: 'onError' }).click();
  await page.keyboard.type('shrug');
  await page.getByLabel('Problems').getByText('onError').waitFor();
  await keys('Enter', 'Shift+Tab', 'Shift+Tab', 'Tab');
  await page.keyboard.insertText('# 1');
  await keys('Escape', 'Tab');
  expect(await code().evaluate((element) => element === document.activeElement)).toBe(false);
  await save();
  expect(project.read(file)).toBe('steps:\n  - shell: echo 1\n    onError: shrug\n  # 1');
});

test('Import takes a Flow, also one with mistakes, and no other JSON', async () => {
  await showView(page, ui.url, 'edit');
  const files = {
    'settings.json': { name: 'app' },
    'parts.json': { components: [{ type: 'library' }] },
    'cut.json': '{"components": [',
    'faulty.Flow.json': { components: [{ ...dialog(0), type: 'dailog' }] },
  };
  const paths = Object.entries(files).map(([name, content]) => project.write(`elsewhere/${name}`, content));
  await page.getByLabel('Import Flows').setInputFiles(paths);
  for (const refusal of ['settings.json was not imported', 'parts.json was not imported', 'not valid JSON']) {
    await page.getByRole('status').getByText(refusal).waitFor();
  }
  await page.getByLabel('Problems').getByText('Unknown component type').waitFor();
  expect(readdirSync(project.path('Flow')).filter((name) => /^(settings|parts|cut)/.test(name))).toEqual([]);
});

test('a view whose read fails says so until it works again, and only one with a form keeps what it showed', async () => {
  const targets = { version: 1, targets: { shop: { cdpPort: 9555 } } };
  project.write('config/browser-targets.json', targets);
  await showView(page, ui.url, 'profiles');
  await page.getByRole('region', { name: 'shop' }).waitFor();
  project.write('config/browser-targets.json', '{');
  await page.getByRole('main').getByText('browser-targets.json').first().waitFor();
  expect(await page.getByRole('region').count()).toBe(0);
  project.write('config/browser-targets.json', targets);
  await page.getByRole('region', { name: 'shop' }).waitFor();

  await showView(page, ui.url, 'record');
  await page.getByLabel('Name of the workflow').fill('typed');
  project.write('config/browser-targets.json', '{');
  const warning = page.getByRole('alert').filter({ hasText: /browser-targets\.json.*out of date/s });
  await notices(warning);
  project.write('config/browser-targets.json', targets);
  await warning.waitFor({ state: 'detached' });
  expect(await page.getByLabel('Name of the workflow').inputValue()).toBe('typed');
});
