import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { describe, expect, onTestFinished, test } from 'vitest';
import { browserSteps } from '../../../test/support/browser-steps.ts';
import { startSite } from '../../../test/support/site.ts';
import { CdpLink } from '../../project/chrome/cdp-link.ts';
import { probeChrome } from '../../project/chrome/chrome.ts';

const bench = browserSteps();
const { page, run, fail } = bench;
const inProject = (name: string) => join(bench.context.cwd, name);

test('fills, selects, presses and reads the page that a form leads to', async () => {
  bench.site.on('POST /order', { html: '<h1>Thanks</h1>' });
  const form = `<form method=post action=/order><label>Name <input name=who value=old></label>
    <select name=size><option value=s>Small<option value=l>Large</select><textarea name=note></textarea></form>`;
  const value = await run([
    page(form),
    { if: false },
    { select: 'select', value: 'Large' },
    { fill: 'textarea', text: 'a "b"\n$(c) 🎉' },
    { fill: { label: 'Name' }, text: 42 },
    { press: 'Enter' },
    { extract: 'h1', as: 'heading' },
  ]);
  expect(value).toEqual({ url: `${bench.site.url}/order`, heading: [{ text: 'Thanks' }] });
  const sent = Object.fromEntries(new URLSearchParams(bench.site.received('/order')[0]!.body));
  expect(sent).toEqual({ who: '42', size: 'l', note: 'a "b"\r\n$(c) 🎉' });
});

test('a tab that the user has covered still draws at full speed', async () => {
  await run([page('<p>first</p>')]);
  const link = await CdpLink.open((await probeChrome(bench.chrome.cdpPort)).endpoint);
  const own = (await link.listTabs()).find(({ url }) => url.startsWith(bench.site.url));
  await link.call('Target.activateTarget', { targetId: own.targetId });
  const cover = await link.call('Target.createTarget', { url: 'about:blank' });
  onTestFinished(() => link.call('Target.closeTarget', cover).then(() => link.close()));
  // At one frame a second, this outlasts the action's time limit.
  const draw = `async () => {
    for (let n = 1; n <= 40; n++) document.body.textContent = await new Promise(requestAnimationFrame);
    return 'drawn';
  }`;
  const value = await run([page('<p>second</p>', '/2'), page('<p>third</p>', '/3'), { eval: draw, as: 'said' }]);
  expect(value.said).toBe('drawn');
});

test('waits for alternatives together; earlier ones and whole names win', async () => {
  const html = `<body onclick="document.title += event.target.id"><button id=a>3 Replies. Reply</button>
    <button id=b>Reply</button><button id=c hidden>Hidden</button>
    <script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<p id=d>one</p><p id=e>two</p>'), 200)</script>`;
  const { clicked } = await run([
    page(html),
    { click: ['#missing', '#c', '#e', '#d'] },
    { click: { role: 'button', name: 'Reply' } },
    { eval: '() => document.title', as: 'clicked' },
  ]);
  expect(clicked).toBe('eb');
});

test('hover shows a menu and a tooltip, and presses nothing', async () => {
  const html = `<style>nav:not(:hover) a { display: none }</style><body onmousedown="document.title += 'pressed'">
    <nav><span>More</span><a href=#archive>Archive</a></nav><p onmouseenter="tip.textContent = 'Sold out'">
    <button disabled>Buy</button></p><output id=tip></output>`;
  const value = await run([
    page(html),
    { waitFor: { text: 'Archive' }, state: 'hidden' },
    { hover: { text: 'More' } },
    { waitFor: { text: 'Archive' } },
    { hover: { role: 'button', name: 'Buy' } },
    { extract: '#tip', as: 'tip' },
    { eval: '() => document.title', as: 'title' },
  ]);
  expect(value).toMatchObject({ tip: [{ text: 'Sold out' }], title: '' });
  expect((await fail([{ hover: '#gone', timeout: 100 }])).message).toMatch(/\(hover #gone\) failed: Nothing matched/);
});

test('waits for enabled and for hidden', async () => {
  const html = `<button aria-disabled=true>Go</button><p>Busy</p><script>setTimeout(() => {
    document.querySelector('button').ariaDisabled = null; setTimeout(() => document.querySelector('p').remove(), 100) }, 200)</script>`;
  const value = await run([
    page(html),
    { waitFor: 'button', state: 'enabled' },
    { extract: '[aria-disabled]', as: 'disabled' },
    { waitFor: { text: 'Busy' }, state: 'hidden' },
    { extract: 'p', as: 'busy' },
  ]);
  expect(value).toMatchObject({ disabled: [], busy: [] });
});

test('a miss on a login page says that the session may have ended, and a miss elsewhere does not', async () => {
  const fill = { fill: { role: 'textbox', name: 'Title' }, text: 'Hello', timeout: '200ms' };
  const missOn = async (path: string) => (await fail([page('<input type=password>', path), fill])).message;
  expect(await missOn('/user/login')).toContain('the session may have ended');
  expect(await missOn('/settings')).not.toContain('session');
});

test('a failure gives the action, the calls, the URL, a screenshot, near candidates and the value so far', async () => {
  const open = page('<a href=/>Home</a><button>Cancel</button><button>Create issue</button>');
  const { message, value } = await fail([
    open,
    { extract: 'a', as: 'links' },
    { click: { role: 'button', name: 'Create ticket' }, timeout: '200ms' },
  ]);
  expect(message).toContain('Action 3 (click button "Create ticket") failed: Nothing matched');
  expect(message).toContain('Nearest on the page:\n  - {"role":"button","name":"Create issue"}');
  expect(message).toContain(`Call log:\n  - open ${open.open}`);
  expect(message).toContain(`URL: ${open.open}`);
  expect(readFileSync(/Screenshot: (.*)/.exec(message)![1]!).toString('latin1', 1, 4)).toBe('PNG');
  expect(value).toEqual({ url: open.open, links: [{ text: 'Home' }] });
});

test.each([
  [{ press: 'ctrl+a' }, 'Control+a'],
  [{ select: 'select', value: 'Large' }, 'no option with that value or label'],
  [{ fill: 'select', text: 'Small' }, 'use "select"'],
  [{ fill: 'input', text: '31/01/2026' }, 'Write a date as 2026-01-31'],
  [{ click: 'a:contains(Go)' }, 'use {text}'],
  [{ click: 'button' }, 'Another element covers it'],
  [{ screenshot: { path: '.' } }, 'is a folder'],
])('the mistake %j is told with a next step', async (action, advice) => {
  const html = `<select><option>Small</select><input type=date>
    <button>Go</button><div style="position:fixed;inset:0"></div>`;
  expect((await fail([page(html), { ...action, timeout: '1500ms' }])).message).toMatch(advice);
});

describe('frames', () => {
  test.each([{ label: 'Name' }, 'iframe#a >> input', 'iframe >> internal:control=enter-frame >> input'])(
    '%j is found in one',
    async (inner) => {
      const { rows } = await run([
        page('<iframe id=a srcdoc="<label>Name <input value=old></label>"></iframe>'),
        { fill: inner, text: 'new' },
        { extract: inner, fields: { held: { attr: 'value' } }, as: 'rows' },
      ]);
      expect(rows).toEqual([{ held: 'new' }]);
    },
  );

  test("another site's is tried last, gets no secret unless it is named, and adds no rows", async () => {
    const stranger = await startSite({ '/': { html: '<li>Buy now</li><input id=card>' } });
    onTestFinished(stranger.close);
    const late = `<script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<input id=own>'), 200)</script>`;
    const open = page(`<iframe src="${stranger.url}"></iframe>${late}`);
    const held = { eval: '() => own.value', as: 'held' };
    expect(await run([open, { fill: 'input', text: 'mine' }, held, { extract: 'li', as: 'rows' }])).toMatchObject({
      held: 'mine',
      rows: [],
    });
    const mask = (text: string) => text.replace('4242', '***');
    expect((await fail([{ fill: '#card', text: '4242' }], { mask })).message).toContain(
      'only if the target names its frame',
    );
    expect((await fail([{ fill: '#card', totp: 'GEZDGNBVGY3TQOJQ' }])).message).toContain('names its frame');
    const read = { extract: '#card', fields: { text: { attr: 'value' } }, as: 'card' };
    expect((await run([{ fill: 'iframe >> #card', text: '4242' }, read], { mask })).card).toEqual([{ text: '4242' }]);
  });

  test('a commit does not choose between two of them', async () => {
    const html = '<iframe srcdoc="<button>Pay</button>"></iframe>'.repeat(2);
    expect((await fail([page(html), { click: 'button', commit: true }])).message).toContain('matches 2 elements');
  });
});

test('follows a popup until it closes itself, and a new tab until the next `open`', async () => {
  bench.site.on('POST /allow', {});
  page(
    `<input id=code><button onclick="fetch('/allow', { method: 'POST', body: code.value }).then(() => { opener.said.textContent = 'Allowed'; window.close() })">Allow</button>`,
    '/ask',
  );
  page('<h1>Terms</h1>', '/terms');
  const open = page(
    `<h1>Shop</h1><button onclick="window.open('/ask', '', 'width=400')">Link</button><a href=/terms target=_blank>Terms</a><p id=said></p>`,
  );
  const value = await run([
    open,
    { click: 'button', follow: true },
    { fill: '#code', text: '77' },
    { click: { text: 'Allow' } },
    { waitFor: { text: 'Allowed' } },
    { click: 'a', follow: true, as: 'tab' },
    { extract: 'h1', as: 'there' },
    open,
    { extract: 'h1', as: 'here' },
  ]);
  expect(value).toMatchObject({
    tab: { url: `${bench.site.url}/terms` },
    there: [{ text: 'Terms' }],
    here: [{ text: 'Shop' }],
  });
  expect(bench.site.received('/allow').map(({ body }) => body)).toEqual(['77']);
  expect((await fail([{ click: 'h1', follow: true, timeout: '500ms' }])).message).toContain('No new tab opened');
});

test('checks and unchecks, however the box is drawn, and leaves alone what is right', async () => {
  const html = `<input id=a type=checkbox checked><label><input id=b type=checkbox hidden>Two</label>
    <input id=c type=radio style="position: absolute; opacity: 0"><label for=c style="position: relative; padding: 1em">Three</label>
    <p id=d role=switch aria-checked=true onclick="this.ariaChecked = this.ariaChecked !== 'true'">Four</p>`;
  const { states } = await run([
    page(html),
    { check: '#a' },
    { check: { label: 'Two' } },
    { check: { role: 'radio', name: 'Three' } },
    { check: '#d', checked: false },
    { eval: '() => [a.checked, b.checked, c.checked, d.ariaChecked]', as: 'states' },
  ]);
  expect(states).toEqual([true, true, true, 'false']);
});

test("drags by the browser's own events and by the mouse's", async () => {
  const html = `<p id=a draggable=true>A</p><p id=b onmousedown="held = true; return false">B</p>
    <div id=bin style="height: 200px" ondragover="return false" ondrop="document.title += 'a'" onmouseup="document.title += window.held ? 'b' : ''"></div>`;
  const drags = ['#a', '#b'].map((drag) => ({ drag, to: '#bin' }));
  expect((await run([page(html), ...drags, { eval: '() => document.title', as: 'got' }])).got).toBe('ab');
});

test('an optional action is done if it can be, and else passed over', async () => {
  const accept = { click: { text: 'Accept' }, optional: true, timeout: '500ms' };
  const banner = { extract: 'button', min: 1, optional: true, timeout: '100ms', as: 'banner' };
  const value = await run([page('<button onclick="this.remove()">Accept</button>'), accept, accept, banner]);
  expect(value.banner).toBeNull();
  expect(bench.context.logged).toEqual([
    expect.stringContaining('optional click'),
    expect.stringContaining('optional extract'),
  ]);
});

test('a page that replaces built-ins does no harm', async () => {
  writeFileSync(inProject('a.txt'), 'one');
  const html = `<script>Map = Set = WeakMap = Promise = Symbol = eval = null; JSON = { parse: () => 0, stringify: () => '' };
    Array.from = () => []; Array.prototype.toJSON = () => 'list'; Array.prototype.map = () => []; Object.keys = Object.entries = () => [];
    Element.prototype.querySelector = () => null</script>
    <textarea id=it></textarea><input type=file hidden><div contenteditable></div><p style="height: 5000px"><b>Bold</b></p>`;
  const value = await run([
    page(html),
    { fill: 'textarea', text: 'a' },
    { fill: 'div', text: 'b\nc' },
    { upload: 'input', files: [{ path: 'a.txt' }] },
    { scroll: 100 },
    { extract: 'p', fields: { bold: 'b' }, as: 'rows' },
    { snapshot: 'p', as: 'tree' },
    { eval: '(given) => [given, it.value, new Date(0), scrollY]', args: { list: [1, null] }, as: 'echo' },
  ]);
  expect(value).toMatchObject({
    rows: [{ bold: 'Bold' }],
    tree: expect.stringContaining('Bold'),
    echo: [{ list: [1, null] }, 'a', '1970-01-01T00:00:00.000Z', 100],
  });
});

test('the call log tells of a form that the site turned away', async () => {
  const form = page('<form method=post action=/nowhere><button>Send</button></form>');
  const { message } = await fail([form, { click: 'form button' }, { waitFor: '#sent', timeout: '200ms' }]);
  expect(message).toMatch(/- POST \S+\/nowhere answered with HTTP 404\./);
});

test('an error page fails open, unless it is expected', async () => {
  bench.site.on('/busy', { status: 429, html: 'Slow down' });
  const open = `${bench.site.url}/busy`;
  expect(await fail([{ open }])).toMatchObject({ code: 'error', status: 429 });
  expect((await run([{ open, expect: { status: 429 }, as: 'page' }])).page.status).toBe(429);
});

test('bad input fails before any action runs', async () => {
  const failure = await fail([page(''), { open: 'javascript:alert(1)' }]);
  expect(failure).toMatchObject({ code: 'permanent', message: expect.stringContaining('Action 2') });
  expect(bench.site.received()).toEqual([]);
});

test('eval takes its args as data; snapshot hides passwords; screenshot saves', async () => {
  const args = { text: '"); alert(1); //`${x}`\u2028' };
  const value = await run([
    page('<h1>Hi</h1><label>Key <input type=password></label>'),
    { fill: 'input', text: 'hunter2: "x"' },
    { eval: 'async ({ text }) => [text];', args, as: 'echo' },
    { snapshot: 'body', as: 'tree' },
    { screenshot: { path: 'shots/a.png' } },
  ]);
  expect(value.echo).toEqual([args.text]);
  expect(value.tree).toContain('heading "Hi"');
  expect(value.tree).not.toContain('hunter2');
  expect(readdirSync(inProject('shots'))).toEqual(['a.png']);
});

test('uploads through a hidden input and through a button', async () => {
  writeFileSync(inProject('a.txt'), 'one');
  writeFileSync(inProject('b.txt'), 'two');
  const read = '() => document.querySelector("input").files[0].text()';
  const value = await run([
    page('<input type=file hidden><button onclick="previousSibling.click()">Attach</button>'),
    { upload: 'input', files: [{ path: 'a.txt' }] },
    { eval: read, as: 'first' },
    { upload: 'button', files: [{ path: 'b.txt' }] },
    { eval: read, as: 'second' },
  ]);
  expect(value).toMatchObject({ first: 'one', second: 'two' });
});

test('scrolls the page, or the pane of an app', async () => {
  const top = (element: string, as: string) => ({ eval: `() => ${element}.scrollTop`, as });
  const value = await run([
    page('<div style="height:5000px"></div>'),
    { scroll: 300 },
    top('document.scrollingElement', 'page'),
    page('<main style="position:fixed;inset:0;overflow:auto"><div style="height:5000px"></div></main>', '/app'),
    { scroll: 'bottom' },
    top('document.querySelector("main")', 'pane'),
  ]);
  expect(value.page).toBe(300);
  expect(value.pane).toBeGreaterThan(4000);
});

describe('response', () => {
  test('catches a reply that comes before the click returns, by method', async () => {
    bench.site.on('/api/*', ({ method }) => ({ status: 403, json: { method } }));
    const html = `<button onclick="fetch('/api/x/Create').then(() => fetch('/api/x/Create?v=1', {method: 'POST'}))">Go</button>`;
    const { reply } = await run([
      page(html),
      { click: 'button' },
      { response: '**/Create', method: 'post', as: 'reply' },
    ]);
    expect(reply).toEqual({ status: 403, text: '{"method":"POST"}', json: { method: 'POST' } });
  });

  test('is decoded as it says, and keeps every digit of a long id, as does a function', async () => {
    const body = Buffer.from('{"id": 9007199254740993, "name": "Zoë"}', 'latin1');
    bench.site.on('/api', { body, headers: { 'content-type': 'application/json; charset=iso-8859-1' } });
    const { reply, id } = await run([
      page(`<button onclick="fetch('/api')">Go</button>`),
      { click: 'button' },
      { response: '/api', as: 'reply' },
      { eval: '() => 9007199254740993n', as: 'id' },
    ]);
    expect([reply.json, id]).toEqual([{ id: '9007199254740993', name: 'Zoë' }, '9007199254740993']);
  });

  test('keeps the body when the page leaves at once', async () => {
    bench.site.on('/api', { json: { id: 7 } });
    page('Done', '/done');
    const html = `<button onclick="fetch('/api').then(r => r.json()).then(() => location = '/done')">Go</button>`;
    const { reply } = await run([page(html), { click: 'button' }, { response: '/api', as: 'reply' }]);
    expect(reply.json).toEqual({ id: 7 });
  });

  test('has the body of a reply that the page never reads', async () => {
    bench.site.on('/api', { json: { id: 7 }, headers: { 'cache-control': 'no-store' } });
    const html = `<button onclick="fetch('/api', {method: 'POST'})">Go</button>`;
    const { reply } = await run([page(html), { click: 'button' }, { response: '/api', as: 'reply' }]);
    expect(reply.json).toEqual({ id: 7 });
  });
});

describe('extract', () => {
  test('looks into shadow roots too', async () => {
    const html = '<p>light</p><div><template shadowrootmode=open><p>shadow</p></template></div>';
    expect((await run([page(html), { extract: 'p', as: 'rows' }])).rows).toEqual([
      { text: 'light' },
      { text: 'shadow' },
    ]);
  });

  test('finds a field in a shadow root of the match', async () => {
    const html = '<div><template shadowrootmode=open><b>one</b></template></div><div><b>two</b></div><div></div>';
    const { rows } = await run([page(html), { extract: 'div', fields: { name: 'b' }, as: 'rows' }]);
    expect(rows).toEqual([{ name: 'one' }, { name: 'two' }, { name: null }]);
  });

  test('yields null for a missing field, and takes Playwright selectors', async () => {
    const fields = { all: '', href: { selector: 'a', attr: 'href' }, price: 'b:has-text("$")' };
    const { rows } = await run([
      page('<li><a href=/1>One</a> <b>new</b> <b>$2</b><li>Two'),
      { extract: ['tr', 'li'], fields, as: 'rows' },
    ]);
    expect(rows).toEqual([
      { all: 'One new $2', href: '/1', price: '$2' },
      { all: 'Two', href: null, price: null },
    ]);
  });

  test('gathers a virtualised list that loads as it is scrolled', async () => {
    bench.site.on('/more', () => new Promise((resolve) => setTimeout(resolve, 400, { json: 60 })));
    const open = page(`<main style="position:relative"></main><script>
      let total = 30; const main = document.querySelector('main');
      async function draw() {
        main.style.height = total * 200 + 'px';
        const ids = [...Array(total).keys()].filter((id) => id * 200 > scrollY - 400 && id * 200 < scrollY + innerHeight + 200);
        main.innerHTML = ids.map((id) => '<article style="position:absolute;top:' + id * 200 + 'px">' + id + '</article>').join('');
        if (total === 30 && ids.includes(29)) { total = await (await fetch('/more')).json(); draw(); }
      }
      onscroll = draw; draw()</script>`);
    const gather = { extract: 'article', fields: { id: '' }, more: 'scroll', uniqueBy: 'id' };
    const { all, some } = await run([
      open,
      { ...gather, as: 'all' },
      { scroll: 'top' },
      open,
      { ...gather, max: 12, as: 'some' },
    ]);
    expect(all.map((row: any) => Number(row.id))).toEqual([...Array(60).keys()]);
    expect(some).toEqual(all.slice(0, 12));
  });

  test('follows pages to the last, and fails on an error page', async () => {
    const open = page('<li>a<li>b</li><a href=/2>Next</a>');
    page('<li>b<li>c</li><a href=/3>Next</a>', '/2');
    page('<li>d</li><a aria-disabled=true>Next</a>', '/3');
    const gather = { extract: 'li', more: { text: 'Next' }, as: 'rows' };
    expect((await run([open, gather])).rows.map((row: any) => row.text)).toEqual(['a', 'b', 'c', 'd']);
    bench.site.on('/3', { status: 500, html: 'Oops' });
    expect(await fail([open, gather])).toMatchObject({ status: 500 });
  });

  test('reads rows that Chrome has put off drawing, and every match of a field with `all`', async () => {
    const row = (n: number) =>
      `<li style="content-visibility: auto; height: 2000px"><b>${n}</b><i hidden>no</i> <u>a</u> <u>b</u>`;
    const fields = { text: '', tags: { selector: 'u', all: true }, none: { selector: 'text=z', all: true } };
    const { rows } = await run([page([1, 2, 3, 4].map(row).join('')), { extract: 'li', fields, as: 'rows' }]);
    expect(rows).toEqual([1, 2, 3, 4].map((n) => ({ text: `${n} a b`, tags: ['a', 'b'], none: [] })));
  });

  test('waits for `min` rows, and fails below them', async () => {
    const html = `<li>a</li><script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<li>b'), 200)</script>`;
    expect((await run([page(html), { extract: 'li', min: 2, as: 'rows' }])).rows).toHaveLength(2);
    expect((await fail([{ extract: 'li', min: 3, timeout: 200 }])).message).toContain('found 2 of at least 3 rows');
  });

  test.each(['scroll', 'button'])(
    'a list that an error cuts short fails, by %s, but not for a broken counter',
    async (more) => {
      let last: object = { status: 429 };
      bench.site.on('/api', ({ query }) =>
        query.page === '3' ? last : { json: [1, 2, 3].map((n) => `${query.page}.${n}`) },
      );
      bench.site.on('/count', { status: 500 });
      const open = page(`<ul id=list></ul><button onclick="more()">More</button><script>let page = 1, busy;
      async function more() {
        if (busy) return; busy = true;
        await fetch('/count');
        const reply = await fetch('/api?page=' + page);
        if (reply.ok) { page++; for (const row of await reply.json()) list.insertAdjacentHTML('beforeend', '<li style="height: 400px">' + row) }
        busy = false;
      }
      ${more === 'scroll' ? 'onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 100 && more();' : ''} more()</script>`);
      const actions = [open, { waitFor: 'li' }, { extract: 'li', more, as: 'rows' }];
      expect(await fail(actions)).toMatchObject({
        status: 429,
        message: expect.stringContaining('cut short after 6 rows'),
      });
      last = { status: 404 };
      expect((await run(actions)).rows).toHaveLength(6);
    },
  );
});

describe('download', () => {
  const saveTo = { path: 'out/file.csv' };

  test("saves a URL with the browser's cookies, a link, a popup, a blob and a file shown inline", async () => {
    const attachment = { 'content-disposition': 'attachment' };
    bench.site.on('/file', ({ headers }) => ({ body: `for ${headers.cookie}`, headers: attachment }));
    bench.site.on('/inline', { body: 'shown' });
    const open = page(`<a id=link href=/file>a</a> <a id=popup href=/file target=_blank>b</a> <a id=blob download>c</a>
      <a id=inline href=/inline>d</a><script>document.cookie = 'me=1'; blob.href = URL.createObjectURL(new Blob(['made']))</script>`);
    await run([open]);
    const url = `${bench.site.url}/file`;
    const sources = { [url]: 'for me=1', '#blob': 'made', '#link': 'for me=1', '#inline': 'shown' };
    for (const [download, content] of Object.entries(sources)) {
      await run([{ download, saveTo }]);
      expect(readFileSync(inProject(saveTo.path), 'utf8')).toBe(content);
    }
    const { file } = await run([open, { download: '#popup', saveTo, as: 'file' }]);
    expect(file).toEqual({ path: inProject(saveTo.path), bytes: 8 });
    expect(readdirSync(inProject('out'))).toEqual(['file.csv']);
  });

  test('saves a PDF that opens in a new tab', async () => {
    const pdf = '%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n';
    bench.site.on('/a.pdf', { body: pdf, headers: { 'content-type': 'application/pdf' } });
    const open = page(`<a href=/a.pdf target=_blank>a</a>
      <button onclick="fetch('/a.pdf').then((reply) => reply.blob()).then((blob) => window.open(window.URL.createObjectURL(blob)))">b</button>`);
    for (const download of ['a', 'button']) {
      await run([open, { download, saveTo: { path: `${download}.pdf` } }]);
      expect(readFileSync(inProject(`${download}.pdf`), 'utf8')).toBe(pdf);
    }
  });

  test('never saves an error page', async () => {
    bench.site.on('/gone', { status: 404, html: 'Gone' });
    const sorry = page('<title>Sorry</title>', '/sorry').open;
    const open = page('<a id=gone href=/gone>a</a> <a id=sorry href=/sorry download>b</a>');
    for (const download of [`${bench.site.url}/gone`, sorry, '#gone', '#sorry']) {
      expect((await fail([open, { download, saveTo }])).message).toMatch(/HTTP 404|a web page/);
    }
    expect(readdirSync(inProject('out'))).toEqual([]);
  });

  test('cannot be led out of its folder', async () => {
    const failure = await fail([{ download: page('').open, saveTo: { path: 'out/../x.html', within: 'out' } }]);
    expect(failure.code).toBe('permanent');
    expect(existsSync(inProject('x.html'))).toBe(false);
  });

  test("goes through the target's proxy", async () => {
    bench.site.on('/file', { body: 'by proxy' });
    const tunnels: unknown[] = [];
    const proxy = createServer().on('connect', (request, client) => {
      tunnels.push(request.url);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(client, connect(Number(new URL(bench.site.url).port), '127.0.0.1'), client, () => {});
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    bench.target.proxy = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    await run([{ download: `${bench.site.url}/file`, saveTo }]);
    expect(readFileSync(inProject(saveTo.path), 'utf8')).toBe('by proxy');
    expect(tunnels).toEqual([new URL(bench.site.url).host]);
  });
});
