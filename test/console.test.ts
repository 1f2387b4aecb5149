import { createHmac } from 'node:crypto';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { Page } from 'playwright-core';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { search } from '../src/practice/x/posts.ts';
import { showView, startConsole } from './support/console.ts';
import { eventually } from './support/eventually.ts';
import { usePractice } from './support/practice.ts';
import { useViewer } from './support/viewer.ts';

const project = usePractice();
let ui: Awaited<ReturnType<typeof startConsole>>;
let page: Page;
const viewer = useViewer();

beforeAll(async () => {
  [ui, page] = await Promise.all([startConsole(project), viewer.open()]);
  // The page must ask for nothing but the console.
  page.on(
    'request',
    (request) => new URL(request.url()).port !== String(ui.port) && viewer.mishaps.push(request.url()),
  );
});

const visit = (route: string) => showView(page, ui.url, route);
const press = (name: string | RegExp) => page.getByRole('button', { name, exact: true }).last().click();
const sees = (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor();
/** Waits until an item has been shown for long enough to take a key. */
const armed = (name: RegExp) => page.getByRole('button', { name }).click({ trial: true });
const status = (word: string) => page.locator('h1 .badge', { hasText: word }).waitFor();

async function start(id: string, fill?: () => Promise<unknown>) {
  await visit('');
  await page.getByRole('listitem', { name: id }).getByRole('button', { name: 'Run', exact: true }).click();
  await fill?.();
  await press('Start');
  await page.waitForURL(/#\/run\//);
  return page.url();
}

test('a link from the address bar holds no token, and works only in the browser that has had it', async () => {
  project.define({ id: 'private-matter', steps: [{ return: 1 }] });
  await visit('');
  await sees('private-matter');
  expect(page.url()).toBe(`http://127.0.0.1:${ui.port}/#/`);
  await page.reload();
  await sees('private-matter');

  const stranger = await viewer.openElsewhere();
  await stranger.goto(page.url());
  await stranger.getByText('it holds the token').first().waitFor();
  expect(await stranger.content()).not.toContain('private-matter');
  await stranger.context().close();
});

test('the next program on the port can read nothing that opens the console later', async () => {
  project.define({ id: 'private-matter', steps: [{ return: 1 }] });
  const own = await startConsole(project);
  const tab = await page.context().newPage();
  await tab.goto(own.url);
  await tab.getByText('private-matter').first().waitFor();
  own.command.child.kill();
  await own.command.done;

  const learnt = new Set<string>();
  const next = createServer((request, response) => {
    for (const value of new URL(request.url!, own.url).searchParams.values()) learnt.add(value);
    response.writeHead(401, { 'pawl-challenge': 'made-up', 'content-type': 'text/html' }).end('Another program');
  }).listen(own.port, '127.0.0.1');
  onTestFinished(() => void next.close());
  // The open tab goes on asking, with its old pass and with one for the challenge.
  await eventually(() => learnt.size >= 2);
  await tab.reload();
  for (const value of await tab.evaluate(() => [localStorage, sessionStorage].flatMap(Object.values)))
    learnt.add(value);
  const key = await tab.evaluate(async () => {
    const result = <T>(request: IDBRequest<T>) =>
      new Promise<T>((done) => (request.onsuccess = () => done(request.result)));
    const database = await result(indexedDB.open('keyval-store'));
    const [stored] = await result(database.transaction('keyval').objectStore('keyval').getAll());
    return crypto.subtle.exportKey('raw', stored).catch((error) => error.name);
  });
  expect(key).toBe('InvalidAccessError');
  await tab.close();
  next.close().closeAllConnections();

  const again = await startConsole(project, own.port);
  const opens = async (value: string) =>
    (await fetch(new URL(`/api/files?token=${value}&pass=${value}`, again.url), { method: 'POST', body: '{}' })).ok;
  expect(await opens(new URL(own.url).searchParams.get('token')!)).toBe(true);
  for (const value of learnt) expect(await opens(value)).toBe(false);
  again.command.child.kill();
});

test('the console opens in a browser that cannot store its key, and after a first request that was lost', async () => {
  const tab = await viewer.openElsewhere();
  await tab.addInitScript(`IDBObjectStore.prototype.put = () => { throw new Error('Refused') }`);
  await tab.route('**/key?*', (route) => route.abort(), { times: 1 });
  await tab.goto(ui.url);
  await tab.getByRole('listitem', { name: 'x-search-reply' }).waitFor();
  await tab.context().close();
});

test("a browser's key opens no console on another port", async () => {
  const other = await startConsole(project);
  async function opens(keyFrom: string) {
    const key = await (await fetch(keyFrom.replace('/?', '/key?'))).text();
    const ask = (pass: string) => fetch(new URL(`/api/files?pass=${pass}`, ui.url), { method: 'POST', body: '{}' });
    const challenge = (await ask('')).headers.get('pawl-challenge')!;
    return (await ask(createHmac('sha256', key).update(challenge).digest('hex'))).ok;
  }
  expect([await opens(ui.url), await opens(other.url)]).toEqual([true, false]);
  other.command.child.kill();
});

test('of two drafts, one is edited and approved and one rejected: the site holds exactly the edited text', async () => {
  const run = await start('x-search-reply', async () => {
    await page.getByLabel('Practice').check();
    await page.getByText('Config').click();
    await page.getByLabel('maxPosts').fill('2');
  });
  await page.getByRole('link', { name: 'Settle 2 items' }).click();
  const answered = await page.getByRole('blockquote').textContent();
  const title = await page.locator('hgroup').textContent();
  const post = search('ai agent').find(({ id }) => title!.includes(id))!;
  expect(answered).toContain(post.text.slice(0, 20));

  const edited = 'My own words: a, r & <b>"all"</b> 🙂';
  await page.keyboard.press('e');
  await page.getByRole('textbox').fill('x'.repeat(322));
  await sees('X takes 1 to 280 characters, and counts this text as 322.');
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type(edited);
  await armed(/^Approve/);
  await page.keyboard.press('ControlOrMeta+Enter');
  await sees('Approved.');
  await press(/^Next/);
  await armed(/^Reject/);
  await page.keyboard.press('r');
  await sees('Nothing waits for you');

  await page.goto(run);
  await status('success');
  const { posts, sendCount } = await project.seen();
  expect(posts).toMatchObject([{ replyTo: post.id, text: edited }]);
  expect(sendCount).toBe(1);

  await page.getByRole('button', { name: /\.approval: done/ }).click();
  await page.getByLabel('The step', { exact: true }).getByText('My own words').waitFor();
  await visit('ledger');
  await page.locator(`a[href$="/status/${posts[0]!.id}"]`).first().waitFor();
}, 360_000);

test('a reply that was cut off shows its text, and Look again asks for a login and then finds it', async () => {
  await project.switch({ sends: ['store-and-hang'] });
  const config = JSON.stringify({ maxPosts: 1, approve: false });
  const { runId } = (await project.pawl(['start', 'x-search-reply', '--practice', '--config', config])).json;
  const [reply] = await eventually(async () => {
    const { posts } = await project.seen();
    return posts.length > 0 && posts;
  });
  await project.pawl(['stop', runId, '--now']);
  await project.pawl(['wait', runId]);
  await project.switch({ account: 'logged-out' });
  await visit('inbox');
  await page.getByRole('blockquote').getByText(reply!.text).waitFor();
  await sees('example_user, in the practice browser');
  await press('Look again');
  await sees('pawl login x --practice');
  await project.switch({ account: 'logged-in' });
  await press('Look again');
  await page.getByRole('status').locator(`a[href$="/status/${reply!.id}"]`).waitFor();
  expect((await project.seen()).sendCount).toBe(1);
}, 360_000);

test('a Flow is built in the editor, saved and run', async () => {
  await visit('edit');
  await press('New');
  await page.getByLabel('Name').fill('tidy');
  await page.getByRole('radio', { name: 'Flow' }).check();
  await press('Create');
  await page.getByRole('textbox', { name: 'Prompt' }).fill('Tidy {#prompt#}');
  await press('Add logic');
  await page.getByLabel('Question').fill('Is it tidy?');
  await sees(/names .*2/);
  await press('Add dialog');
  await page.getByLabel('Mode').selectOption('Plan');
  await page.getByRole('textbox', { name: 'Prompt' }).fill('Report');
  await page.getByLabel('Id', { exact: true }).fill('7');
  await page.keyboard.press('Enter');
  await page.getByLabel('Graph').getByRole('button', { name: '7 Plan: Report' }).waitFor();
  await page.keyboard.press('ControlOrMeta+s');
  await sees('Saved Flow/tidy.Flow.json');
  expect(JSON.parse(project.read('Flow/tidy.Flow.json'))).toEqual({
    name: 'tidy',
    components: [
      { type: 'dialog', id: 0, mode: 'Build', prompt: 'Tidy {#prompt#}' },
      { type: 'logic', id: 1, prompt: 'Is it tidy?', goto_true: 7, goto_false: 0 },
      { type: 'dialog', id: 7, mode: 'Plan', prompt: 'Report' },
    ],
  });

  await press('Run');
  await page.getByRole('dialog').getByLabel('Input').fill('the desk');
  await press('Start');
  await page.getByRole('link', { name: 'Settle 1 item' }).click();
  const asked = (text: string) => page.getByRole('blockquote').getByText(text).waitFor();
  for (const [question, answer] of [['Tidy the desk', 'Swept.'], ['Is it tidy?'], ['Report', '42']]) {
    await asked(question!);
    if (answer) await page.getByRole('textbox', { name: 'Answer' }).fill(answer);
    await press(answer ? /^Answer/ : 'Yes');
    if (question !== 'Report') await press(/^Next/);
  }
  await sees('Nothing waits for you');
  await page.goBack();
  await status('success');
  await sees('"response": "42"');
});

test('markup stays text, a script is no link, and an unknown effect is settled, retried and forgotten', async () => {
  const markup = '<img id="planted" src="x"><a href="javascript:void 0">markup</a>';
  const once = (key: string, rules = {}) => ({ store: 'odd', key, settle: '1ms', ...rules });
  project.define({
    id: 'odd',
    description: markup,
    steps: [
      { id: 'ok', approve: { title: markup, text: markup, about: markup } },
      { exec: ['echo', markup], once: once(markup, { receipt: 'javascript:void 0' }) },
      { id: 'send', shell: 'echo sent >> sent.txt; echo "<img id=planted>" >&2; exit 1', once: once('doubtful') },
    ],
  });
  const staysText = async () => {
    await sees('<img id=');
    expect(await page.locator('#planted, a[href^="javascript"]').count()).toBe(0);
  };
  const run = await start('odd', staysText);
  await page.getByRole('link', { name: 'Settle 1 item' }).click();
  await page.getByRole('blockquote').waitFor();
  await staysText();
  await armed(/^Approve/);
  await page.keyboard.press('a');

  await press(/^Next/);
  await sees('Did this happen?');
  await page.getByRole('article').getByText('echo sent >> sent.txt').first().waitFor();
  await staysText();
  await press('It happened');
  await page.getByLabel('Its link').fill('https://example.com/sent');
  await page.getByLabel('Carry the work on').uncheck();
  await press('Record as done');
  await sees('Nothing waits for you');

  await page.goto(run);
  await page.getByRole('button', { name: 'send: unknown' }).click();
  await staysText();
  await press('Retry from here');
  await press('Start');
  await status('success');
  expect(project.read('sent.txt')).toBe('sent\n');

  await visit('ledger');
  await page.getByLabel('Store').selectOption('odd');
  await page.locator('a[href="https://example.com/sent"]').waitFor();
  await sees('javascript:void 0');
  await staysText();
});

test('Home does not pass a dry run off as a success', async () => {
  project.define({ id: 'tried', steps: [{ exec: ['true'] }] });
  await project.pawl(['run', 'tried', '--dry-run']);
  await visit('');
  await page
    .getByRole('listitem', { name: 'tried' })
    .getByRole('link', { name: /^success .+ dry run$/ })
    .last()
    .waitFor();
}, 120_000);

test('a question offers its file, and takes one with the answer', async () => {
  const ask = '<ask next="TAKE" upload_slots="notes.txt" display_files="plan.html:The plan">Notes?</ask>';
  project.write('definitions/asker.yaml', {
    states: {
      START: { sh: `echo '<b>Plan</b>' > "$RAYMOND_TASK_FOLDER/plan.html"; echo '${ask}'` },
      TAKE: { sh: 'cat "$RAYMOND_TASK_FOLDER"/asks/*/notes.txt > taken.txt; echo "<result>ok</result>"' },
    },
  });
  await start('asker');
  await page.getByRole('link', { name: 'Settle 1 item' }).click();
  const link = await page.getByRole('link', { name: 'The plan' }).getAttribute('href');
  const shown = await fetch(new URL(link!, ui.url));
  expect(shown.headers.get('content-disposition')).toBe("attachment; filename*=UTF-8''plan.html");
  expect(await shown.text()).toBe('<b>Plan</b>\n');

  await page.getByLabel('notes.txt').setInputFiles(project.write('mine.txt', 'Größe'));
  await press(/^Answer/);
  await eventually(() => project.read('taken.txt') === 'Größe');
});

test('a paused agent is no draft: it runs its state again, or is ended', async () => {
  const sh = `echo x >> tries.txt; echo '<call-workflow return="START">nowhere</call-workflow>'`;
  project.write('definitions/stuck.yaml', { states: { START: { sh } } });
  const run = await start('stuck');
  await page.getByRole('link', { name: 'Settle 1 item' }).click();
  await page.getByRole('article', { name: 'paused agent' }).getByText('nowhere').waitFor();
  expect(await page.getByRole('textbox').count()).toBe(0);
  await press(/^Run it again/);
  await eventually(() => project.read('tries.txt') === 'x\nx\n');
  await press(/^Next/);
  await press(/^End this agent/);
  await page.goto(run);
  await status('partial');
  await page.getByLabel('Graph').getByRole('button', { name: /START/ }).waitFor();
});

test('a step shows its screenshot, and Profiles who holds the browser', async () => {
  project.define({
    id: 'camera',
    platform: 'x',
    config: { site: '' },
    practice: { site: '${PRACTICE_X}' },
    steps: [
      { id: 'snap', browser: [{ open: '{{ config.site }}/home' }, { screenshot: 'home.png' }] },
      { browser: [{ waitFor: '#never', timeout: '5m' }], timeout: '10m' },
    ],
  });
  await start('camera', () => page.getByLabel('Practice').check());
  await page.getByRole('button', { name: 'snap: done' }).click();
  await eventually(() => page.getByAltText('The page').evaluate((image: HTMLImageElement) => image.naturalWidth > 0));
  await visit('profiles');
  await page.getByLabel('practice').getByRole('link', { name: 'camera/' }).waitFor();

  await visit('workflow/camera');
  await press('Stop');
  await page.getByLabel('Now').check();
  await page.getByRole('dialog').getByRole('button', { name: 'Stop' }).click();
  await page.getByLabel('Runs').getByText('partial').waitFor();
  await press('Reset');
  await status('idle');
});

test('the page recovers by itself when the worker, the server and the console restart', async () => {
  const steps = [
    { wait: { signal: 'go' } },
    { id: 'ok', approve: { text: 'Still there?' } },
    { exec: ['touch', 'went-on'] },
  ];
  project.define({ id: 'patient', steps });
  const runId = decodeURIComponent((await start('patient')).split('#/run/')[1]!);
  await sees('waiting for the signal');
  await page.evaluate('window.neverReloaded = true');

  await project.kill('worker', 'server');
  expect((await project.pawl(['signal', runId, 'go'])).code).toBe(0);
  await page.getByRole('link', { name: 'Settle 1 item' }).click();

  ui.command.child.kill('SIGKILL');
  await page.getByRole('alert').getByText('is not answering').waitFor();
  ui = await startConsole(project, ui.port);
  await page.getByRole('alert').waitFor({ state: 'detached' });

  // An open page must not start what the user has stopped.
  await project.pawl(['down']);
  await page.getByRole('alert').getByText('was stopped with').waitFor();
  expect(await project.status()).toBeUndefined();
  await project.up();
  await page.getByRole('alert').waitFor({ state: 'detached' });

  await press(/^Approve/);
  await eventually(() => existsSync(project.path('went-on')));
  expect(await page.evaluate('window.neverReloaded')).toBe(true);
}, 360_000);
