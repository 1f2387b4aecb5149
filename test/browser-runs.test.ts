import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { startModel } from './support/model.ts';
import { TestProject } from './support/project.ts';
import { type Handler, type Site, startSite, type Visit } from './support/site.ts';
import { stateFilesWith } from './support/state-files.ts';

const project = new TestProject();
let chrome: TestChrome;
let site: Site;
/** The site accepts only a cookie with this number, so counting it up expires the login. */
let session = 1;

const membersOnly =
  (html: string): Handler =>
  ({ headers }) =>
    headers.cookie === `session=${session}`
      ? { html: `<b id=me>Ada</b>${html}` }
      : { status: 302, headers: { location: '/login' } };
const signIn = () => ({
  status: 302,
  headers: { location: '/home', 'set-cookie': `session=${session}; Max-Age=3600` },
});

const targets: Record<string, object> = {};
function addTarget(platform: string, target: object) {
  targets[platform] = target;
  project.write('config/browser-targets.json', { targets });
}

beforeAll(async () => {
  [chrome, site] = await Promise.all([startChrome(), startSite(), project.up()]);
  site.on('/login', { html: '<h1>Log in</h1>' });
  site.on('/welcome', signIn);
  site.on('/home', membersOnly('<form method=post action=/post><input name=text><button>Post</button></form>'));
  const login = { url: `${site.url}/home`, loggedIn: '#me', loggedOut: ['/login'] };
  addTarget('club', { cdpPort: chrome.cdpPort, profile: chrome.profile, login });
});
afterAll(() => Promise.all([project.close(), chrome?.close(), site?.close()]));

async function start(id: string, definition: object): Promise<string> {
  project.define({ id, platform: 'club', ...definition });
  const { json, stderr } = await project.pawl(['start', id]);
  expect(json?.runId, stderr).toBeDefined();
  return json.runId;
}
const finish = async (runId: string) => (await project.pawl(['wait', runId])).json;
const inbox = () =>
  eventually(
    async () => {
      const { json } = await project.pawl(['inbox']);
      return json.length > 0 && json;
    },
    { intervalMs: 200 },
  );

/** The person answers `pawl login` by signing in, in another tab than the one it opened. */
async function logIn() {
  const login = project.spawn(['login', 'club']);
  await login.printed('Log in at');
  await chrome.openTab(`${site.url}/welcome`);
  return (await login.done).json;
}

test('a login that expires after item 2 of 5 pauses the run, and each item is posted once', async () => {
  const texts = () => site.received('POST /post').map(({ body }: Visit) => body);
  site.on('POST /post', () => {
    if (texts().length === 2) session++;
    return { html: '<p id=sent>Sent</p>' };
  });
  const post = [
    { open: `${site.url}/home` },
    { fill: 'input', text: '{{ n }}' },
    { click: 'button', commit: true },
    { waitFor: '#sent' },
  ];
  const runId = await start('post', {
    steps: [
      { browser: [{ open: `${site.url}/welcome` }] },
      { each: [1, 2, 3, 4, 5], as: 'n', steps: [{ id: 'post', browser: post, once: true }] },
    ],
  });
  expect(await inbox()).toMatchObject([{ kind: 'login', runId, text: expect.stringContaining(chrome.profile) }]);
  expect(texts()).toEqual(['text=1', 'text=2']);

  expect(await logIn()).toEqual({ platform: 'club', resumed: [runId] });
  expect(await finish(runId)).toMatchObject({ status: 'success' });
  expect(texts().sort()).toEqual(['text=1', 'text=2', 'text=3', 'text=4', 'text=5']);
});

test('a search that lands on a login page needs login, with one notice', async () => {
  session++;
  site.on('/search', membersOnly('<li>Found'));
  site.on('/notice', {});
  const runId = await start('search', {
    steps: [{ browser: [{ open: `${site.url}/search` }, { extract: 'li', as: 'rows' }] }],
    notify: [{ http: { url: `${site.url}/notice` } }],
  });
  expect(await inbox()).toMatchObject([{ kind: 'login', runId }]);
  await logIn();
  expect(await finish(runId)).toMatchObject({ status: 'success', output: { rows: [{ text: 'Found' }] } });
  expect(site.received('/notice')).toHaveLength(1);
});

test.each(['with', 'without'])('a wrong account waits for `pawl login`, %s signs in the target', async (signs) => {
  const platform = `${signs}-signs`;
  const login = signs === 'with' ? { url: `${site.url}/account`, loggedIn: 'a' } : undefined;
  addTarget(platform, { cdpPort: chrome.cdpPort, profile: chrome.profile, login });
  const browser = [{ open: `${site.url}/account` }, { waitFor: '[href="/ada"]', timeout: '2s', login: true }];
  project.define({ id: 'visit', platform, steps: [{ browser }] });

  site.on('/account', { html: '<a href=/grace>Me</a>' });
  const run = project.spawn(['run', 'visit']);
  await run.printed(`pawl login ${platform}`);
  const items = await inbox();
  expect(items).toHaveLength(1);
  site.on('/account', { html: '<a href=/ada>Me</a>' });
  expect((await project.pawl(['login', platform])).json.resumed).toEqual([items[0].runId]);
  expect((await run.done).json.status).toBe('success');
});

test('a run goes on, logged in and on its page, after Chrome restarts between steps', async () => {
  site.on('/between', 'hold');
  const runId = await start('restart', {
    steps: [
      { browser: [{ open: `${site.url}/welcome` }] },
      { http: { url: `${site.url}/between` } },
      { browser: [{ extract: '#me', as: 'me' }] },
    ],
  });
  const between = await site.arrived('/between');
  await chrome.quit();
  await chrome.restart();
  between.reply();
  const output = { url: `${site.url}/home`, me: [{ text: 'Ada' }] };
  expect(await finish(runId)).toMatchObject({ status: 'success', output });
});

test('a form whose kept-alive connection is dropped is posted once, and is unknown with or without once', async () => {
  for (const once of [true, undefined]) {
    const path = `/drop-${once}`;
    site.on(`GET ${path}`, membersOnly('<form method=post><button>Post</button></form>'));
    site.on(`POST ${path}`, (visit) => {
      visit.drop();
      return 'hold';
    });
    const browser = [{ open: `${site.url}/welcome` }, { open: site.url + path }, { click: 'button', commit: once }];
    const runId = await start(path.slice(1), { steps: [{ browser, once, retry: { attempts: 3 } }] });
    expect(await finish(runId)).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
    expect(site.received(`POST ${path}`)).toHaveLength(1);
  }
});

test('a step that fails is tried again only until it has sent a write, which a dry run blocks', async () => {
  const save = `<input oninput="fetch('/save', { method: 'POST' })"><button>Post</button>`;
  site.on('/editor', () => ({ html: `<b id=me>Ada</b>${site.received('/editor').length > 1 ? save : '<input>'}` }));
  site.on('/save', {});
  const edit = [{ open: `${site.url}/editor` }, { fill: 'input', text: 'x' }, { waitFor: '#never', timeout: 3000 }];
  const runId = await start('edit', { steps: [{ browser: edit, retry: { attempts: 3 } }] });
  expect(await finish(runId)).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
  expect([site.received('/editor').length, site.received('/save').length]).toEqual([2, 1]);

  project.define({ id: 'try', platform: 'club', steps: [{ browser: [...edit, { click: 'button', commit: true }] }] });
  const { json } = await project.pawl(['run', 'try', '--dry-run']);
  expect([json.status, site.received('/save').length]).toEqual(['success', 1]);
  expect((await project.pawl(['logs', json.runId])).stdout).toContain(`would send POST ${site.url}/save`);
});

test('a Chrome with another profile is refused to a browser step and to an executor', async () => {
  addTarget('other', { cdpPort: chrome.cdpPort, profile: project.path('other') });
  project.write('workflows/visit.mjs', `await fetch('${site.url}/foreign')`);
  const runs = [
    await start('foreign', { platform: 'other', steps: [{ browser: [{ open: `${site.url}/foreign` }] }] }),
    await start('executor', { platform: 'other', executor: 'visit.mjs' }),
  ];
  const refused = { status: 'failed', error: expect.stringContaining('has another profile') };
  expect(await Promise.all(runs.map(finish))).toMatchObject([refused, refused]);
  expect(site.received('/foreign')).toEqual([]);
});

test('a secret that was typed into a page never reaches the model or a file of pawl’s', async () => {
  const model = await startModel('A form.');
  const other = await startSite({
    '/': { html: '<h1>Settings</h1><form><input id=a name=a><input id=b type=password></form>' },
  });
  onTestFinished(other.close);
  const env = { ...model.env, SITE_TOKEN: `'tiger: "lily" \\  #9'` };
  project.write(
    '.env',
    Object.entries(env)
      .map((entry) => entry.join('='))
      .join('\n'),
  );
  const browser = [
    { open: other.url },
    { fill: '#a', text: '${SITE_TOKEN}' },
    { fill: '#b', text: '${SITE_TOKEN}' },
    { snapshot: 'body', as: 'tree' },
    { extract: 'input', fields: { value: { attr: 'value' } }, as: 'fields' },
    { eval: '() => history.pushState(null, "", "?" + new URLSearchParams(new FormData(document.forms[0])))' },
  ];
  const runId = await start('secret', {
    steps: [{ id: 'page', browser }, { llm: { prompt: 'Describe {{ toJson(steps.page) }}' } }],
  });
  expect(await finish(runId)).toMatchObject({ status: 'success' });
  const seen = JSON.stringify(model.requests) + (await project.pawl(['logs', runId])).stdout;
  expect(seen).toContain('Settings');
  expect(seen).toContain('?a=***');
  expect(seen).not.toMatch(/tiger|lily/);
  expect(stateFilesWith(/tiger|lily/, project)).toEqual([]);
});
