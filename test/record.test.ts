import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { startDisplay, withoutDisplay } from './support/display.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { type Person, record, runUnedited } from './support/recording.ts';
import { type Site, startSite } from './support/site.ts';

const project = new TestProject();
let chrome: TestChrome;
const aimAt = ({ cdpPort, profile }: TestChrome) =>
  project.write('config/browser-targets.json', { targets: { web: { cdpPort, profile } } });
beforeAll(async () => {
  [chrome] = await Promise.all([startChrome(['--window-size=1280,900']), project.up()]);
  aimAt(chrome);
  project.write('notes.csv', 'id,title\n1,First light\n2,Second wind\n3,Third rail\n');
});
afterAll(() => Promise.all([project.close(), chrome?.close()]));

async function siteWith(routes: Parameters<typeof startSite>[0]) {
  const site = await startSite(routes);
  onTestFinished(site.close);
  return site;
}

/** A site with a form for notes, and a list of them. */
async function notesSite(more = '') {
  const site: Site = await siteWith({
    '/new': {
      html: `<form method=post action=/notes><label>Title <input name=title></label><button>Save</button></form>${more}`,
    },
    'POST /notes': { status: 303, headers: { location: '/notes' } },
    'GET /notes': () => ({
      html: `<p role=status>Saved</p><ul>${titles()
        .map((title) => `<li>${title}`)
        .join('')}</ul><a href=/new>Another</a>`,
    }),
  });
  const titles = () => site.received('POST /notes').map(({ body }) => new URLSearchParams(body).get('title'));
  return { ...site, titles };
}

async function saveNote({ page, type }: Person, title: string) {
  await type(page.getByLabel('Title'), title);
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByText('Saved').waitFor();
}

const actionsIn = (text: string) => parse(text).steps.flatMap((step) => step.browser ?? []);

test('a task becomes one action for each intent, with its text as config, a commit, a wait and a proof', async () => {
  const site =
    await notesSite(`<p id=prose>Nothing happens here.</p><button id=wrong onclick="this.textContent = 'Oops'">Wrong</button>
    <div role=dialog id=banner><button onclick="banner.hidden = true">Accept cookies</button></div><canvas></canvas>`);
  const recorded = await record(project, chrome, ['note', `${site.url}/new`], async (person) => {
    const { page, type, press, toolbar, command } = person;
    await page.getByText('Accept cookies').click();
    await page.locator('#prose').click();
    await type(page.getByLabel('Title'), 'Helo');
    await page.locator('#wrong').click();
    await eventually(async () => expect(await toolbar()).toContain('click button "Wrong"'));
    await press('undo');
    await eventually(async () => expect(await toolbar()).not.toContain('Wrong'));
    await page.locator('canvas').click();
    await command.printed('pawl cannot record a click at a place in a drawing.');
    await eventually(async () => expect(await toolbar()).toContain('pawl cannot record'));
    await page.getByLabel('Title').click();
    await page.keyboard.press('Backspace');
    await saveNote(person, 'lo world');
    await eventually(() => expect(project.read('definitions/note.yaml')).toContain('waitFor'));
    await page.getByText('Another').click();
  });
  expect(recorded.json).toEqual({ id: 'note', file: project.path('definitions/note.yaml') });
  expect(parse(recorded.text)).toEqual({
    id: 'note',
    platform: 'web',
    config: { site: site.url, title: 'Hello world' },
    steps: [
      {
        id: 'save',
        browser: [
          { open: '{{ config.site }}/new' },
          { click: { role: 'button', name: 'Accept cookies' }, optional: true },
          { fill: { label: 'Title' }, text: '{{ config.title }}' },
          { click: { role: 'button', name: 'Save' }, commit: true },
          { waitFor: { text: 'Saved' } },
        ],
        once: { proof: '{{ config.site }}/notes' },
      },
    ],
  });
  expect(recorded.text).toContain('# Not recorded here: a click at a place in a drawing.');
  expect(recorded.text).toContain('# Left out, as pawl saw no effect of it: click link "Another".');

  site.on('/new', {
    html: `<form method=post action=/notes><label>Title <input name=title></label><input type=hidden name=toolbar>
    <button onclick="form.toolbar.value = document.querySelectorAll('pawl-toolbar').length">Save</button></form>`,
  });
  await runUnedited(project, recorded, '--set', 'title=Again');
  expect(site.titles()).toEqual(['Hello world', 'Again']);
  expect(site.received('POST /notes')[1]!.body).toContain('toolbar=0');
  expect(await project.pawl(['record', 'note', site.url])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already defined'),
  });
  expect(project.read('definitions/note.yaml')).toBe(recorded.text);
});

test('a site that changes between the recording and the first run gets a repair, and no write on the guess', async () => {
  const site = await notesSite();
  await record(project, chrome, ['early', `${site.url}/new`], (person) => saveNote(person, 'By hand'));
  site.on('/new', {
    html: '<form method=post action=/notes><label>Titel <input name=title></label><button>Save</button></form>',
  });
  const { runId } = (await project.pawl(['start', 'early', '--set', 'title=Later', '--json'])).json;
  const repair = await eventually(async () => (await project.pawl(['inbox', '--json'])).json[0] ?? false, {
    intervalMs: 500,
  });
  expect([repair.kind, site.titles()]).toEqual(['repair', ['By hand']]);
  expect((await project.pawl(['approve', repair.id])).code).toBe(0);
  expect((await project.pawl(['wait', runId, '--json'])).json.status).toBe('success');
  expect(site.titles()).toEqual(['By hand', 'Later']);
  expect(project.read('definitions/early.yaml')).toMatch(/fill: \{ label: "?Titel/);
});

test("a line that is added to each row's own page, and a second effect there, are done once for each", async () => {
  project.write('pages.csv', 'page,line\nshed,Lock oiled\nporch,Step mended\nattic,Roof seen\n');
  const pages = { shed: 'All about the shed.', porch: 'All about the porch.', attic: 'All about the attic.\n' };
  const site = await siteWith({
    'GET /p/*': ({ path }) => ({
      html: `<form method=post><textarea aria-label=Page name=text>${pages[path.slice(3)]}</textarea><button>Save</button></form>
        <pre>${pages[path.slice(3)]}</pre><form method=post action=/lock${path}><button>Lock</button></form>`,
    }),
    'POST /p/*': ({ path, body }) => {
      pages[path.slice(3)] = new URLSearchParams(body).get('text')!.replaceAll('\r', '');
      return { status: 303, headers: { location: path } };
    },
    'POST /lock/*': { html: '<p role=status>It is locked' },
  });
  const recorded = await record(
    project,
    chrome,
    ['lines', `${site.url}/p/shed`, '--each', 'pages.csv'],
    async ({ page }) => {
      await page.getByLabel('Page').click();
      await page.keyboard.press('Control+End');
      await page.keyboard.type('\nLock oiled');
      await page.getByRole('button', { name: 'Save' }).click();
      await page.locator('pre', { hasText: 'oiled' }).waitFor();
      await page.getByRole('button', { name: 'Lock' }).click();
      await page.getByText('It is locked').waitFor();
    },
  );
  await runUnedited(project, recorded);
  expect(pages).toEqual({
    shed: 'All about the shed.\nLock oiled',
    porch: 'All about the porch.\nStep mended',
    attic: 'All about the attic.\nRoof seen',
  });
  expect(site.received('POST /lock/*').map(({ path }) => path)).toEqual(
    ['shed', 'porch', 'attic'].map((name) => `/lock/p/${name}`),
  );
});

test('frames, a shadow root, a popup, an upload, a rich editor, choices, a menu, a drag and a download all replay', async () => {
  const other = await siteWith({
    '/': { html: `<input aria-label=Name oninput="parent.postMessage({ foreign: value }, '*')">` },
  });
  const site = await siteWith({
    '/frame': { html: `<input aria-label=Name oninput="parent.postMessage({ framed: value }, '*')">` },
    '/popup': { html: `<button onclick="opener.postMessage({ colour: 'teal' }, '*'); window.close()">Teal</button>` },
    '/file': { body: 'The report', headers: { 'content-disposition': 'attachment; filename=report.txt' } },
    'POST /save': { json: { ok: true } },
    '/': {
      html: `<style>nav ul { display: none; position: absolute; margin: 0; background: white } nav:hover ul { display: block }</style>
      <input aria-label=Name id=ember412 class=css-1x2y3z>
      <iframe name=own src=/frame></iframe><iframe src="${other.url.replace('127.0.0.1', 'localhost')}/"></iframe>
      <x-card></x-card><iframe id=rich></iframe><div contenteditable aria-label=Story id=story style="min-height: 2em"></div>
      <label>Size <select id=size><option value=s>Small<option value=m>Medium<option value=l>Large</select></label>
      <label><input type=checkbox id=gift hidden> Gift</label>
      <button onclick="window.open('/popup', '', 'popup')">Colour</button>
      <button onclick="const input = document.createElement('input'); input.type = 'file';
        input.onchange = async () => got.file = await input.files[0].text(); input.click()">Attach</button>
      <table><tr><td>Ann<td><button onclick="got.who = 'Ann'">Pick</button><tr><td>Bo<td><button onclick="got.who = 'Bo'">Pick</button></table>
      <nav><a href=#>More</a><ul><li><a href=# onclick="got.urgent = true">Urgent</a></ul></nav>
      <p id=card draggable=true>Card</p><p id=bin ondragover="event.preventDefault()" ondrop="got.dropped = true">Bin</p>
      <p id=twice ondblclick="got.twice = true">Twice</p><a href=/file>Report</a>
      <button onclick="confirm('Sure?') && save()">Send</button><p role=status id=news></p>
      <script>
        const got = {};
        onmessage = ({ data }) => Object.assign(got, data);
        const card = document.querySelector('x-card').attachShadow({ mode: 'open' });
        card.innerHTML = '<label>Nickname <input></label>';
        const inner = rich.contentDocument;
        inner.open(), inner.write('<body contenteditable style="min-height: 100px">'), inner.close();
        async function save() {
          const texts = { name: ember412.value, nick: card.querySelector('input').value, rich: inner.body.innerText.trim(), story: story.innerText.trim() };
          await fetch('/save', { method: 'POST', body: JSON.stringify({ ...got, ...texts, size: size.value, gift: gift.checked }) });
          news.textContent = 'It has gone out';
        }
      </script>`,
    },
  });
  const attachment = project.write('files/letter.txt', 'Dear all');
  const recorded = await record(project, chrome, ['everything', site.url], async ({ page, type }) => {
    // Playwright loses a frame of another site that loads while it connects.
    await page.reload();
    await page.locator('#card').dragTo(page.locator('#bin'));
    await type(page.getByLabel('Name', { exact: true }), 'Top');
    await type(page.frameLocator('[name=own]').getByLabel('Name'), 'Framed');
    await type(page.frameLocator('[src^=http]').getByLabel('Name'), 'Foreign');
    await type(page.getByLabel('Nickname'), 'Shadow');
    await type(page.frameLocator('#rich').locator('body'), 'Rich');
    await type(page.getByLabel('Story'), 'One\nTwo');
    await page.getByLabel('Size').focus();
    for (const key of ['ArrowDown', 'ArrowDown']) await page.keyboard.press(key);
    await page.getByText('Gift').click();
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.getByText('Colour').click()]);
    await popup.locator('pawl-toolbar').waitFor({ state: 'attached' });
    await Promise.all([
      popup.waitForEvent('close'),
      popup
        .getByText('Teal')
        .click()
        .catch(() => {}),
    ]);
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByText('Attach').click()]);
    await page.waitForTimeout(600);
    await chooser.setFiles(attachment);
    await page.getByText('Pick').last().click();
    await page.waitForTimeout(600);
    await page.getByText('More').hover();
    await page.getByText('Urgent').click();
    await page.locator('#twice').dblclick();
    await page.getByText('Report').click();
    await site.arrived('/file');
    await page.waitForTimeout(600);
    page.once('dialog', (dialog) => dialog.accept());
    await page.getByText('Send').click();
    await page.getByText('It has gone out').waitFor();
  });
  expect(recorded.text).not.toMatch(/ember|css-|nth|Not recorded/);
  await runUnedited(project, recorded);
  const sent = {
    name: 'Top',
    framed: 'Framed',
    foreign: 'Foreign',
    nick: 'Shadow',
    rich: 'Rich',
    story: 'One\nTwo',
    size: 'l',
    gift: true,
  };
  const chosen = { colour: 'teal', file: 'Dear all', who: 'Bo', urgent: true, dropped: true, twice: true };
  expect(site.received('/save').map(({ json }) => json)).toEqual([1, 2].map(() => ({ ...sent, ...chosen })));
  expect(project.read('downloads/report.txt')).toBe('The report');
});

test('a password and a one-time code are in no file, and the login runs only when the site asks for it', async () => {
  const [password, code] = ['tiger lily&9', '481516'];
  let isLoggedIn = false;
  const site = await notesSite();
  const form = await (await fetch(`${site.url}/new`)).text();
  site.on('/new', () => (isLoggedIn ? { html: form } : { status: 302, headers: { location: '/login' } }));
  site.on('GET /login', {
    html: `<form method=post><input name=user aria-label=User><input type=password id=p aria-label=Word name=p>
      <button type=button onclick="p.type = 'text'">Show</button><button>Go</button></form>`,
  });
  site.on('POST /login', {
    html: '<form action=/code><input name=c autocomplete=one-time-code aria-label=Digits><button>Verify</button></form>',
  });
  site.on('/code', ({ query }) => {
    isLoggedIn = true;
    return { status: 302, headers: { location: `/new?tab=2&seen=${query.c}&was=${encodeURIComponent(password)}` } };
  });
  const recorded = await record(project, chrome, ['safe-note', `${site.url}/new`], async (person) => {
    const { page, type } = person;
    await type(page.getByLabel('User'), 'ada');
    await page.getByText('Show').click();
    await type(page.getByLabel('Word'), `${password}\n`);
    await type(page.getByLabel('Digits'), `${code}\n`);
    await saveNote(person, 'By hand');
  });
  expect(recorded.stderr).toMatch(/Put SAFE_NOTE_PASSWORD=… into \.env.*\n.*Put SAFE_NOTE_TOTP_SECRET=…/);
  const secrets = ['tiger', code];
  const holders = () =>
    project.start('grep', ['-rlF', ...secrets.flatMap((secret) => ['-e', secret]), '--exclude=.env', '.']).done;
  expect([(await holders()).stdout, secrets.filter((secret) => recorded.stderr.includes(secret))]).toEqual(['', []]);

  await runUnedited(project, recorded, '--set', 'title=Still in');
  expect(site.received('POST /login')).toHaveLength(1);
  isLoggedIn = false;
  project.write('.env', `SAFE_NOTE_PASSWORD='${password}'\nSAFE_NOTE_TOTP_SECRET=JBSWY3DPEHPK3PXPJBSWY3DP\n`);
  await runUnedited(project, recorded, '--set', 'title=Logged in anew');
  expect(new URLSearchParams(site.received('POST /login')[1]!.body).get('p')).toBe(password);
  expect(site.received('/code')[1]!.query.c).toMatch(/^\d{6}$/);
  expect(site.titles()).toEqual(['By hand', 'Still in', 'Logged in anew']);
  expect((await holders()).stdout).toBe('');
});

test("a page's script puts nothing into the file but quoted text", async () => {
  const words = `{{ run.id }} \${HOME} "' #\n- shell: touch owned`;
  const site = await siteWith({
    'POST /*': { json: {} },
    '/': {
      html: `<input id=field><button id=send>Send</button> <input type=checkbox id=forged><script>
        const words = ${JSON.stringify(words)};
        field.ariaLabel = 'Say ' + words;
        send.textContent = 'Do ' + words;
        field.onclick = () => {
          globalThis.tellPawl?.(JSON.stringify({ kind: 'gesture', gesture: { verb: 'click', target: '#forged', on: 'control' } }));
          for (const type of ['pointerdown', 'pointerup', 'click']) forged.dispatchEvent(new PointerEvent(type, { bubbles: true }));
          forged.click();
          document.querySelector('pawl-toolbar').dispatchEvent(new PointerEvent('pointerup', { bubbles: true }));
          if (!field.value) document.execCommand('insertText', false, words);
        };
        send.onclick = async () => {
          await fetch('/{{ run.id }}/\${HOME}', { method: 'POST', body: field.value });
          document.body.insertAdjacentHTML('beforeend', '<p role=status>Done {{ config }} \${USER}');
        };
      </script>`,
    },
  });
  const recorded = await record(project, chrome, ['hostile', site.url], async ({ page, type }) => {
    await type(page.locator('#field'), '!');
    await page.locator('#send').click();
    await page.getByRole('status').waitFor();
  });
  expect(actionsIn(recorded.text).map((action) => Object.keys(action)[0])).toEqual([
    'open',
    'fill',
    'click',
    'response',
    'waitFor',
  ]);
  expect(parse(recorded.text).steps).toHaveLength(1);
  await runUnedited(project, recorded);
  expect(site.received('POST /*').map(({ body }) => body)).toEqual([1, 2].map(() => `${words.replace('\n', ' ')}!`));
});

test('Extract picks a list and its "next" control, and the page gets neither click', async () => {
  const site = await siteWith({
    '/': ({ query: { page = '1' } }) => ({
      html: `<table><thead><tr><th>Name<th>Price<tbody>${['a', 'b', 'c'].map((one) => `<tr><td><a href=/item>Item ${page}${one}</a><td>${page}0`).join('')}</table>
        ${page === '1' ? '<a href="?page=2" class=onward>Onward</a>' : ''}`,
    }),
  });
  const recorded = await record(project, chrome, ['prices', site.url], async ({ page, press, toolbar }) => {
    await press('extract');
    await eventually(async () => expect(await toolbar()).toContain('Click an item'));
    await page.getByText('Item 1b').click();
    await eventually(async () => expect(await toolbar()).toContain('shows more'));
    await page.getByText('Onward').click();
    await eventually(async () => expect(await toolbar()).not.toContain('shows more'));
  });
  expect([site.received('/item').length, site.received('/').length]).toEqual([0, 1]);
  expect(actionsIn(recorded.text)[1]).toMatchObject({ more: { role: 'link', name: 'Onward' }, min: 1 });
  const { output } = await runUnedited(project, recorded);
  expect(output.rows.map(({ name, price }) => `${name} ${price}`)).toEqual(
    ['1a 10', '1b 10', '1c 10', '2a 20', '2b 20', '2c 20'].map((row) => `Item ${row}`),
  );
});

test('a recording with no action writes no file, whether the tab is closed or Ctrl-C is pressed', async () => {
  const site = await notesSite();
  for (const end of [({ page }: Person) => page.close(), async ({ command }: Person) => command.child.kill('SIGINT')]) {
    const recorded = await record(project, chrome, ['nothing', `${site.url}/new`], end);
    expect(recorded).toMatchObject({ code: 1, stderr: expect.stringContaining('no file was written') });
    expect(existsSync(project.path('definitions/nothing.yaml'))).toBe(false);
  }
});

test('a command that is killed leaves what was recorded, with its row done and the browser free', async () => {
  const site = await notesSite();
  await record(project, chrome, ['killed', `${site.url}/new`, '--each', 'notes.csv'], async (person) => {
    await saveNote(person, 'Second wind');
    await eventually(() => expect(project.read('definitions/killed.yaml')).toContain('commit: true'));
    person.command.child.kill('SIGKILL');
  });
  await runUnedited(project, { json: { id: 'killed' }, text: project.read('definitions/killed.yaml') });
  expect(site.titles()).toEqual(['Second wind', 'First light', 'Third rail']);
});

test.skipIf(withoutDisplay)('in a real window, a recording outlasts its Chrome', async () => {
  const windowed = await startChrome([], { display: await startDisplay() });
  onTestFinished(async () => {
    aimAt(chrome);
    await windowed.close();
  });
  aimAt(windowed);
  const site = await notesSite();
  const recorded = await record(
    project,
    windowed,
    ['windowed', `${site.url}/new`, '--each', 'notes.csv'],
    async (person) => {
      await saveNote(person, 'First light');
      await eventually(async () => expect(await person.toolbar()).toContain('click button "Save"'));
      await windowed.kill();
    },
  );
  expect(recorded.stderr).not.toContain('no window');
  await windowed.restart();
  await runUnedited(project, recorded);
  expect(site.titles()).toEqual(['First light', 'Second wind', 'Third rail']);
});

test('a table that cannot tell its rows apart, or has no row like what was typed, gets a message', async () => {
  const site = await notesSite();
  project.write('twins.csv', 'title,size\nSame,1\nSame,1\n');
  const twins = await project.pawl(['record', 'twins', `${site.url}/new`, '--each', project.path('twins.csv')]);
  expect(twins).toMatchObject({ code: 2, stderr: expect.stringMatching(/No column of .*twins.csv is unique/) });
  expect(site.received()).toEqual([]);

  const stray = await record(project, chrome, ['stray', `${site.url}/new`, '--each', 'notes.csv'], (person) =>
    saveNote(person, 'Unlisted'),
  );
  expect(stray).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('No row of notes.csv matches what was typed'),
  });
  expect(parse(stray.text).config.title).toBe('Unlisted');
  expect((await project.pawl(['ledger', 'list', 'stray', '--json'])).stdout).not.toContain('done');
});

test("a recording of Chrome's DevTools converts, without its password", async () => {
  const site = await notesSite('<input type=password id=password form=none>');
  const on = (name: string, css: string) => ({
    target: 'main',
    selectors: [[`aria/${name}`], [css], [`xpath//html/body/${css}`], [`pierce/${css}`]],
  });
  const steps = [
    { type: 'setViewport', width: 1280, height: 900, deviceScaleFactor: 1 },
    {
      type: 'navigate',
      url: `${site.url}/new`,
      assertedEvents: [{ type: 'navigation', url: `${site.url}/new`, title: '' }],
    },
    { type: 'click', ...on('Title', 'label > input'), offsetX: 20, offsetY: 8 },
    { type: 'change', value: 'Third', ...on('Title', 'label > input') },
    { type: 'keyDown', target: 'main', key: 'Shift' },
    { type: 'keyUp', target: 'main', key: 'Shift' },
    { type: 'change', value: 'Third rail', ...on('Title', 'label > input') },
    { type: 'change', value: 'tiger lily', target: 'main', selectors: [['#password']] },
    {
      type: 'click',
      ...on('Save', 'button'),
      assertedEvents: [{ type: 'navigation', url: `${site.url}/notes`, title: '' }],
    },
  ];
  const from = project.write(
    'flow.json',
    `\ufeff${JSON.stringify({ title: 'A note', steps }, null, 2).replaceAll('\n', '\r\n')}`,
  );
  const { json, stderr } = await project.pawl([
    'record',
    'converted',
    '--from',
    from,
    '--each',
    project.path('notes.csv'),
  ]);
  const text = readFileSync(json.file, 'utf8');
  expect([text.includes('tiger'), stderr]).toEqual([false, expect.stringContaining('pawl cannot tell whether')]);
  project.write('.env', 'CONVERTED_PASSWORD=another word\n');
  await runUnedited(project, { json, text });
  expect(site.titles()).toEqual(['First light', 'Second wind']);

  const script = project.write('flow.js', "const puppeteer = require('puppeteer');");
  expect(await project.pawl(['record', 'other', '--from', script])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('choose Export'),
  });
});
