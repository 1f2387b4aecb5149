import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { buildSync } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { browserSteps } from '../../../test/support/browser-steps.ts';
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
  [{ click: '#inner' }, 'The page has frames'],
  [{ screenshot: { path: '.' } }, 'is a folder'],
])('the mistake %j is told with a next step', async (action, advice) => {
  const html = `<select><option>Small</select><input type=date><iframe srcdoc="<p id=inner>Hi"></iframe>
    <button>Go</button><div style="position:fixed;inset:0"></div>`;
  expect((await fail([page(html), { ...action, timeout: '1500ms' }])).message).toMatch(advice);
});

test('a selector can enter a frame', async () => {
  const inner = 'iframe >> internal:control=enter-frame >> input';
  const { rows } = await run([
    page('<iframe srcdoc="<input value=old>"></iframe>'),
    { fill: inner, text: 'new' },
    { extract: inner, fields: { held: { attr: 'value' } }, as: 'rows' },
  ]);
  expect(rows).toEqual([{ held: 'new' }]);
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

describe('fill', () => {
  const bundle = (contents: string) =>
    buildSync({
      stdin: { contents, resolveDir: import.meta.dirname },
      bundle: true,
      write: false,
      define: { global: 'window', 'process.env.NODE_ENV': '"production"' },
    }).outputFiles[0]!.text;
  const editors = {
    'Draft.js': `import { createElement, useState } from 'react'; import { createRoot } from 'react-dom/client';
      import { ContentState, Editor, EditorState } from 'draft-js';
      function App() {
        const [editorState, onChange] = useState(() => EditorState.createWithContent(ContentState.createFromText('old\\ndraft')));
        window.model = () => editorState.getCurrentContent().getPlainText();
        return createElement(Editor, { editorState, onChange });
      }
      createRoot(document.querySelector('main')).render(createElement(App));`,
    Quill: `import Quill from 'quill'; const quill = new Quill('main'); quill.setText('old\\ndraft');
      window.model = () => quill.getText().slice(0, -1);`,
  };

  test.each(Object.entries(editors))("replaces the draft in %s's own model", async (_name, source) => {
    bench.site.on('/app.js', { body: bundle(source), headers: { 'content-type': 'text/javascript' } });
    await run([page('<main style="white-space:pre-wrap"></main><script src=/app.js></script>')]);
    for (const text of ['One 👩‍👩‍👧 <b>&\n\n  two  日本語\nthree', '🎉 a line', '- not a list', 'x', '']) {
      const { model } = await run([
        { fill: '[contenteditable=true]', text },
        { eval: '() => model()', as: 'model' },
      ]);
      expect(model).toBe(text);
    }
  });

  test('types lines into a plain contenteditable without pressing Enter', async () => {
    const html = `<div contenteditable onkeydown="if (event.key === 'Enter') document.title = 'sent'">old</div>`;
    const { seen } = await run([
      page(html),
      { fill: 'body > div', text: 'a\nb' },
      { eval: '() => [document.body.innerText, document.title]', as: 'seen' },
    ]);
    expect(seen).toEqual(['a\nb', '']);
  });

  test.each([
    ['a hidden match comes first', '<input class=f hidden><input class=f id=it>'],
    [
      'it is disabled at first',
      '<input class=f id=it disabled><script>setTimeout(() => it.disabled = false, 200)</script>',
    ],
    [
      'it is read-only at first',
      '<input class=f id=it readonly><script>setTimeout(() => it.readOnly = false, 200)</script>',
    ],
    ['it is inert at first', '<input class=f id=it inert><script>setTimeout(() => it.inert = false, 200)</script>'],
    ['it is a number', '<input class=f id=it type=number value=1>'],
  ])('types into the right field and no other when %s', async (_, html) => {
    const { values } = await run([
      page(`<input id=other autofocus>${html}`),
      { fill: '.f', text: '42' },
      { eval: '() => [it.value, other.value]', as: 'values' },
    ]);
    expect(values).toEqual(['42', '']);
  });

  const modal = '<dialog id=d><input id=other value=kept></dialog><script>d.showModal()</script>';
  test.each([
    ['<input id=it aria-label=It onfocus="other.focus()"><input id=other value=kept>', 'the focus to input#other'],
    [`<input id=it aria-label=It>${modal}`, 'a modal dialog was still open'],
    [`<div id=it aria-label=It contenteditable>old</div>${modal}`, 'a modal dialog was still open'],
    ['<textarea id=it aria-label=It disabled></textarea><input id=other value=kept autofocus>', 'still disabled'],
  ])('types nothing while the focus is elsewhere: %s', async (html, cause) => {
    for (const fill of ['#it', { label: 'It' }]) {
      expect((await fail([page(html), { fill, text: 'secret', timeout: '300ms' }])).message).toContain(cause);
      expect((await run([{ eval: '() => other.value', as: 'other' }])).other).toBe('kept');
    }
  });

  test.each([
    ['<label>It <input id=it type=date></label>', '2026-01-05'],
    ['<label>It <input id=it value=old readonly onfocus="this.readOnly = false"></label>', 'new'],
    ['<label>It <input id=it value=old></label>', ''],
    ['<label><b>It</b> <textarea id=it>old</textarea></label>', 'a\nb'],
  ])('fills %s by its label and by its words', async (html, text) => {
    for (const fill of [{ label: 'It' }, { text: 'It' }]) {
      expect((await run([page(html), { fill, text }, { eval: '() => it.value', as: 'held' }])).held).toBe(text);
    }
  });

  test('fails, without showing the text, when the field cuts it short', async () => {
    const { message } = await fail([page('<input maxlength=4>'), { fill: 'input', text: 'swordfish', timeout: '1s' }]);
    expect(message).toContain('given 9 characters and has 4');
    expect(message).not.toContain('swor');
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
