import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { browserSteps } from '../../../test/support/browser-steps.ts';
import { freePort, startCdpProxy } from '../../../test/support/chrome.ts';
import { eventually } from '../../../test/support/eventually.ts';
import { ownTab } from './own-tab.ts';
import { closeTab, disconnectBrowsers } from './run-browser.ts';

const bench = browserSteps();
const { page, run, fail } = bench;
const tabIds = async () => (await bench.chrome.tabs()).map(({ id }) => id).sort();
const tabsAt = async (url: string) => (await bench.chrome.tabs()).filter((tab) => tab.url === url);
const read = async (expression: string, overrides = {}) =>
  (await run([{ eval: `() => ${expression}`, as: 'it' }], overrides)).it;
/** An XHR that blocks, so that the site has seen it by the time the page does anything else. */
const tell = (path: string) => `{ const x = new XMLHttpRequest(); x.open('POST', '${path}', false); x.send() }`;

describe('the link', () => {
  test('a new worker finds the same tab as it was', async () => {
    await run([page('<input>'), { fill: 'input', text: 'kept' }]);
    const tabs = await tabIds();
    await disconnectBrowsers();
    expect(await read('document.querySelector("input").value')).toBe('kept');
    expect(await tabIds()).toEqual(tabs);
  });

  test('a cut socket interrupts the step, and leaves Chrome, its tabs and cookies alone', async () => {
    const proxy = await startCdpProxy(bench.chrome.cdpPort);
    onTestFinished(proxy.close);
    bench.target.cdpPort = proxy.port;
    await run([page('<script>document.cookie = "cut=1"</script>')]);
    const tabs = await tabIds();
    const failure = fail([{ eval: '() => fetch("/ping").then(() => 1)' }, { waitFor: '#never' }]);
    await bench.site.arrived('/ping');
    proxy.cut();
    expect((await failure).code).toBe('interrupted');
    expect(await read('document.cookie')).toContain('cut=1');
    expect(await tabIds()).toEqual(tabs);
  });

  test('waits for a killed Chrome to come back, and returns to the last URL', async () => {
    await run([page('<h1>Here</h1>')]);
    await bench.chrome.kill();
    const [text] = await Promise.all([read('document.body.innerText'), bench.chrome.restart()]);
    expect(text).toBe('Here');
  });

  test('a step without open returns to its own run’s page after another run had the tab', async () => {
    await run([page('mine')]);
    await run([page('theirs', '/other')], { runId: 'other' });
    expect(await read('document.body.innerText')).toBe('mine');
  });

  test('says how to start a browser that is not running', async () => {
    bench.target.cdpPort = await freePort();
    const message = expect.stringContaining('pawl setup-chrome --target shop');
    expect(await fail([page('')])).toMatchObject({ code: 'error', message });
  });

  test('refuses a Chrome with another profile', async () => {
    bench.target.profile = `${bench.context.project.root}/profile`;
    const message = expect.stringContaining(`(pid ${bench.chrome.pid}) has another profile`);
    expect(await fail([page('')])).toMatchObject({ code: 'permanent', message });
    expect(bench.site.received()).toEqual([]);
  });

  test('sends no form that has lost what an earlier step entered, or holds another run’s text', async () => {
    const open = page('<form method=post action=/post><input name=text><button>Post</button></form>');
    const enter = (text: string, runId = 'mine') => run([open, { fill: 'input', text }], { runId, step: 'enter' });
    const send = [[{ click: 'button' }], { runId: 'mine', step: 'send' }] as const;
    const refusal = { message: expect.stringContaining('no longer has what step "enter" entered') };
    await enter('mine');
    await enter('theirs', 'other');
    expect(await fail(...send)).toMatchObject(refusal);
    await closeTab(bench.context.project, bench.target);
    expect(await fail(...send)).toMatchObject(refusal);
    expect(await fail(send[0], { runId: 'retry', resumeAt: open.open })).toMatchObject(refusal);

    bench.site.on('/post', { html: 'Posted' });
    await enter('again');
    await disconnectBrowsers();
    await run(...send);
    expect(bench.site.received('/post').map(({ body }) => body)).toEqual(['text=again']);
  });

  test('replaces its tab when a dialog opened there while no worker was attached', async () => {
    bench.site.on('/go', 'hold');
    const open = page(`<script>fetch('/go').then(() => { ${tell('/soon')}; alert('stuck') })</script>`);
    await run([open]);
    await disconnectBrowsers();
    (await bench.site.arrived('/go')).reply();
    await bench.site.arrived('/soon');
    expect((await run([page('fine', '/next'), { extract: 'body', as: 'rows' }])).rows).toEqual([{ text: 'fine' }]);
    expect(await tabsAt(open.open)).toEqual([]);
  });

  test("leaves a user's tab alone: its open dialog, its device, and the tab itself", async () => {
    const theirs = page(`<script>${tell('/asking')}; confirm('Sure?'); ${tell('/answered')}</script>`, '/theirs').open;
    await bench.chrome.openTab(theirs);
    await bench.site.arrived('/asking');
    bench.target.device = 'ios';
    await run([page('<meta name=viewport content="width=device-width">')]);
    expect(await read('[innerWidth, navigator.maxTouchPoints > 0]')).toEqual([393, true]);
    await closeTab(bench.context.project, bench.target);
    expect(bench.site.received('/answered')).toEqual([]);
    expect(await tabsAt(theirs)).toHaveLength(1);

    await run([page('')]);
    await bench.chrome.openTab(page('', '/later').open);
    expect((await bench.site.arrived('/page')).headers['user-agent']).toContain('iPhone');
    expect((await bench.site.arrived('/later')).headers['user-agent']).not.toContain('iPhone');
  });

  test('answers its own dialogs by policy, and logs each', async () => {
    const html = `<button onclick="alert('Hi'); document.title += [confirm('Sure?'), prompt('Who?', 'me')] + ';';
      onbeforeunload = (event) => event.preventDefault()">Go</button>`;
    const value = await run([
      page(html),
      { click: 'button' },
      { click: 'button', dialog: 'accept' },
      { eval: '() => document.title', as: 'answers' },
      page('', '/next'),
    ]);
    expect(value).toEqual({ url: `${bench.site.url}/next`, answers: 'false,;true,me;' });
    expect(bench.context.logged.map((line) => line.replace(/ dialog.*/, '').replace(' the', ''))).toEqual([
      ...['Accepted alert', 'Dismissed confirm', 'Dismissed prompt'],
      ...['Accepted alert', 'Accepted confirm', 'Accepted prompt', 'Accepted beforeunload'],
    ]);
  });

  test('spares a tab that was opened from it between steps, when a step ends and when the tab is closed', async () => {
    const [mine, popup] = [page('', '/mine').open, page('', '/popup').open];
    await run([page('<a href=/popup target=_blank>Go</a>')]);
    const { page: tab } = await ownTab(bench.target, bench.context);
    await tab.evaluate('void open("/mine")');
    await eventually(async () => expect(await tabsAt(mine)).toHaveLength(1));

    await fail([{ click: 'a' }, { waitFor: 'li', timeout: 500 }]);
    expect(bench.context.logged.join()).toContain(popup);
    await eventually(async () => expect(await tabsAt(popup)).toEqual([]));
    await closeTab(bench.context.project, bench.target);
    expect(await tabsAt(mine)).toHaveLength(1);
  });

  test('closes the popups of its page', async () => {
    const popup = page('', '/popup').open;
    await run([page('<a href=/popup target=_blank>Go</a>'), { click: 'a' }]);
    expect(bench.context.logged.join()).toContain(popup);
    await eventually(async () => expect(await tabsAt(popup)).toEqual([]));
  });
});

describe('abort', () => {
  test('a click that was waiting never fires', async () => {
    const stop = new AbortController();
    await run([page(`<button disabled onclick="${tell('/clicked')}">Go</button>`)]);
    const failure = fail([{ eval: '() => void setTimeout(fetch, 200, "/waiting")' }, { click: 'button' }], {
      signal: stop.signal,
    });
    await bench.site.arrived('/waiting');
    stop.abort(new Error('Stopped by the user.'));
    expect((await failure).message).toContain('Stopped by the user.');
    await read('(document.querySelector("button").disabled = false, new Promise((done) => setTimeout(done, 1200)))');
    expect(bench.site.received('/clicked')).toEqual([]);
  });

  test('a function that is still running is ended with its tab', async () => {
    const open = page('');
    const { message } = await fail([open, { eval: '() => { for (;;); }', timeout: '100ms' }]);
    expect(message).toContain('did not finish within 100ms');
    expect(await tabsAt(open.open)).toEqual([]);
  });
});

describe('commit', () => {
  const commit = { click: 'button', commit: true };
  const form = (button = '<button>Post</button>') =>
    page(`<form method=post action=/post><input name=text>${button}</form>`);
  const once = (intend = async () => {}) => ({ once: { key: 'k', intend: vi.fn(intend) } });

  test('records intent before the page sees any press, then clicks once', async () => {
    bench.site.on('/post', { html: 'Posted' });
    const open = page(`<script>addEventListener('pointerdown', () => ${tell('/press')}, true)</script>
      <form method=post action=/post><button>Post</button></form>`);
    const context = once(async () => expect(bench.site.received('POST *')).toEqual([]));
    await run([open, commit], context);
    expect(context.once.intend).toHaveBeenCalledOnce();
    expect(bench.site.received('POST *').map(({ path }) => path)).toEqual(['/press', '/post']);
  });

  test.each([
    ['<button disabled>Post</button>', 'still disabled'],
    ['<button>Post</button><div style="position:fixed;inset:0"></div>', 'intercepts pointer events'],
    ['<button>Post</button><button>Delete</button>', 'matches 2 elements'],
  ])('fails before intent on %s', async (button, cause) => {
    const context = once();
    expect((await fail([form(button), { ...commit, timeout: '1500ms' }], context)).message).toContain(cause);
    expect(context.once.intend).not.toHaveBeenCalled();
  });

  test('does not act when intent is refused', async () => {
    await fail(
      [form(), commit],
      once(() => Promise.reject(new Error('Another attempt has the key.'))),
    );
    expect(bench.site.received('/post')).toEqual([]);
  });

  test('never presses again when the page moves under the click', async () => {
    const open = page(`<button>Post</button><div hidden style="position:fixed;inset:0"></div><script>
      const cover = document.querySelector('div'); let moves = 0;
      onmousemove = () => { if (++moves === 2) cover.hidden = false };
      addEventListener('pointerdown', () => { ${tell('/press')}; setTimeout(() => cover.remove()) }, true)</script>`);
    expect((await fail([open, commit], once())).message).toContain('not repeated');
    expect(bench.site.received('/press')).toHaveLength(1);
  });

  test('a site that never answers gets one post, and the tab is closed', async () => {
    bench.site.on('/post', 'hold');
    await run([page('', '/first')]);
    const [tab] = await tabsAt(`${bench.site.url}/first`);
    await fail([form(), { ...commit, timeout: '3s' }], once());
    expect(bench.site.received('/post')).toHaveLength(1);
    expect(await tabIds()).not.toContain(tab!.id);
  });

  test('a dry run stops ahead of it and leaves no draft, not even a saved one', async () => {
    const open =
      page(`<form method=post action=/post><input oninput="localStorage.draft = value"><button>Post</button></form>
      <script>document.querySelector('input').value = localStorage.draft ?? ''</script>`);
    const actions = [open, { fill: 'input', text: 'hello' }, commit, { extract: 'p', as: 'after' }];
    expect(await run(actions, { rehearse: true })).toEqual({ url: open.open, after: null });
    expect(bench.context.logged).toEqual(['Dry run: would click button, then extract p.']);
    expect(await read('document.querySelector("input").value')).toBe('');
    expect(bench.site.received('/post')).toEqual([]);
  });
});

describe('login', () => {
  function withLogin() {
    const url = page('<input>', '/login').open;
    bench.target.login = { url, loggedIn: '#me', loggedOut: ['/login'], timeout: '300ms' };
  }
  const needsLogin = { code: 'login', message: expect.stringMatching(/profile "shop".*needs login.*pawl login shop/) };

  test('is needed after a redirect to a login page, without the sign of the account, and on 401', async () => {
    withLogin();
    bench.site.on('/search', { status: 302, headers: { location: '/login?next=/search' } });
    bench.site.on('/private', { status: 401, html: 'No' });
    for (const open of [`${bench.site.url}/search`, page('Welcome, stranger').open, `${bench.site.url}/private`]) {
      expect(await fail([{ open }, { extract: 'li' }])).toMatchObject(needsLogin);
    }
  });

  test('is needed when a click leads to the login page, whether or not an action then fails', async () => {
    withLogin();
    const open = page('<a id=me href=/login>Search</a>');
    expect(await fail([open, { click: 'a' }, { extract: 'li' }])).toMatchObject(needsLogin);
    expect(await fail([open, { click: 'a' }, { waitFor: 'li', timeout: 100 }])).toMatchObject(needsLogin);
  });

  test('is checked before a commit, and never asks for the step to be run again after one', async () => {
    withLogin();
    const open = page('<p id=me onclick="this.remove()">Me</p><a href=/login>Post</a>');
    const commit = { click: 'a', commit: true };
    expect(await fail([open, { click: '#me' }, commit])).toMatchObject(needsLogin);
    expect(bench.site.received('/login')).toEqual([]);
    expect((await fail([open, commit, { waitFor: 'li', timeout: 100 }])).code).toBe('error');
  });

  test('is needed when a waitFor that says so is in vain, but not when its selector is broken', async () => {
    const open = page('<a href=/grace>Me</a>');
    const sign = (waitFor: string) => ({ waitFor, login: true, timeout: 200 });
    expect((await fail([open, sign('[href="/ada"]')])).message).toMatch(/needs login.*\/ada.*switch accounts/);
    expect((await fail([open, sign('[href="/ada"]')])).code).toBe('login');
    expect((await fail([open, sign('[href=')])).code).toBe('error');
    await run([open, { waitFor: '[href="/grace"]', login: true }]);
  });

  test('steps go on from each other, and the step that needed them goes back to its own page', async () => {
    const [own, form] = [page('<h1>Own</h1>', '/own'), page('<h1>Code</h1>', '/code')];
    const heading = { extract: 'h1', as: 'rows' };
    await run([own]);
    await run([form], { logsIn: true });
    expect((await run([heading], { logsIn: true })).rows).toEqual([{ text: 'Code' }]);
    expect((await run([heading])).rows).toEqual([{ text: 'Own' }]);
  });

  test('is not asked of another site, nor of a step that opens the login page itself', async () => {
    withLogin();
    await run([{ open: bench.target.login!.url }, { fill: 'input', text: 'me' }]);
    const elsewhere = page('Other').open.replace('127.0.0.1', 'localhost');
    expect(await run([{ open: elsewhere }])).toEqual({ url: elsewhere });
  });
});
