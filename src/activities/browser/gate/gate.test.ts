import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { browserSteps } from '../../../../test/support/browser-steps.ts';
import { freePort } from '../../../../test/support/chrome.ts';
import { eventually } from '../../../../test/support/eventually.ts';
import { startHttp2Front } from '../../../../test/support/http2-front.ts';
import type { Handler, Visit } from '../../../../test/support/site.ts';
import { openLink, openSession, removeTab } from '../../../project/chrome/attach-tab.ts';
import { disconnectBrowsers, runBrowser } from '../run-browser.ts';

const bench = browserSteps(['--ignore-certificate-errors', '--ip-address-space-overrides=127.0.0.0/8=public']);
const { page } = bench;

const plain = () => ({ aboutToAct: vi.fn(async () => {}) });
const run = (actions: any[], overrides = {}) =>
  runBrowser({ actions }, { ...bench.context, target: bench.target, ...plain(), ...overrides });
const fail = (actions: any[], overrides = {}) => bench.fail(actions, { ...plain(), ...overrides });

const click = { click: 'button' };
const inVain = { waitFor: '#never', timeout: 100 };
const POST = `fetch('/post', { method: 'POST', body: 'hi' })`;
const FORM = '<form method=post action=/post><input name=text value=hi><button>Post</button></form>';
const button = (script: string) => `<button onclick="${script}">Post</button>`;
const posts = () => bench.site.received('POST /post');
/** The same site under another name, which Chrome takes for another site. */
const elsewhere = () => bench.site.url.replace('127.0.0.1', 'localhost');
const script = (path: string, body: string) =>
  bench.site.on(path, { body, headers: { 'content-type': 'text/javascript' } });
/** The site stores the first post and cuts its connection. It would take a second. */
const dropFirst =
  (drop: (visit: Visit) => unknown = (visit) => visit.drop()): Handler =>
  (visit) => {
    if (posts().length > 1) return { html: 'Posted' };
    drop(visit);
    return 'hold';
  };

describe('a plain step', () => {
  test('says that it is about to act ahead of its first input, and not for paging', async () => {
    const { aboutToAct } = plain();
    const open = page(`<li>One</li><a onclick="${POST}; this.remove(); document.querySelector('li').append('!')">More`);
    const paged = await run([open, { extract: 'li', more: 'a', max: 2 }], { aboutToAct });
    expect([paged.onlyRead, aboutToAct.mock.calls]).toEqual([true, []]);

    await fail([page(FORM), click], { aboutToAct: () => Promise.reject(new Error('Not noted.')) });
    expect(posts().filter(({ body }) => body === 'text=hi')).toEqual([]);
  });

  test('is in doubt after a write or a commit, and not after other input', async () => {
    bench.site.on('/post', { html: 'Posted' });
    expect((await run([page(FORM), click])).onlyRead).toBeUndefined();
    expect(await fail([page(FORM), click, inVain])).toMatchObject({
      doubt: 'wrote',
      message: expect.stringContaining('/post was answered with HTTP 200'),
    });
    expect((await fail([page('<a href=/post>Go</a>'), { click: 'a', commit: true }, inVain])).doubt).toBe('wrote');

    const search = page(`<form action=/post><button>Find</button></form>`);
    expect((await run([search, click])).onlyRead).toBe(true);
    expect((await fail([search, click, inVain])).doubt).toBeUndefined();
    const counting = page(`<button disabled>Post</button><script>setInterval(() => ${POST}, 50)</script>`);
    expect((await fail([counting, { ...click, timeout: 500 }])).doubt).toBeUndefined();
  });

  test.each<[string, string, Handler]>([
    ['a form answered 502', FORM, { status: 502, html: 'Bad gateway' }],
    ['a fetch answered 504', button(POST), { status: 504 }],
    ['a fetch that is never answered', button(POST), 'hold'],
  ])('whose last action sends %s is no success', async (_, html, answer) => {
    bench.site.on('/post', answer);
    expect((await fail([page(html), { ...click, timeout: answer === 'hold' ? '3s' : '15s' }])).doubt).toBe('lost');
    expect(posts()).toHaveLength(1);
  });

  test.each<[string, object, string]>([
    ['an error', { status: 500 }, 'HTTP 500'],
    ['a login page', { status: 302, headers: { location: '/users/sign_in' } }, 'sent on to a login page'],
  ])('does not succeed if its form or its commit is answered with %s', async (_, reply, cause) => {
    bench.site.on('POST /post', reply);
    const open = page(
      `<form method=post action=/post><button>Send</button></form><a onclick="fetch('/post', { method: 'POST' })">Go</a>`,
    );
    for (const click of [{ click: 'button' }, { click: 'a', commit: true }]) {
      expect(await fail([open, click])).toMatchObject({ doubt: 'wrote', message: expect.stringContaining(cause) });
    }
  });

  test('with `once`, tells of a 200 that says no, unless a sign of success follows', async () => {
    bench.site.on('POST /post', { json: { data: { post: null }, errors: [{ message: 'Too long' }] } });
    const actions = [page(`<a onclick="fetch('/post', { method: 'POST' })">Go</a>`), { click: 'a', commit: true }];
    const context = { ...bench.context, target: bench.target, once: { key: 'k', intend: async () => {} } };
    expect(await runBrowser({ actions }, context)).toMatchObject({
      denial: expect.stringContaining('Too long'),
      unconfirmed: true,
    });
    const shown = await runBrowser({ actions: [...actions, { waitFor: 'a' }] }, context);
    expect([shown.denial, shown.unconfirmed]).toEqual([undefined, undefined]);
  });

  test('succeeds beside a lost beacon, a dead tracker and a long poll', async () => {
    bench.site.on('/beacon', { status: 502 });
    bench.site.on('/poll', 'hold');
    bench.site.on('/post', async () => {
      (await bench.site.arrived('/poll')).reply({ status: 504 });
      await bench.site.arrived('/poll', 2);
      return {};
    });
    const tracker = `fetch('http://localhost:${await freePort()}/', { method: 'POST' })`;
    const html = `${button(`navigator.sendBeacon('/beacon'); ${tracker}; ${POST}`)}
      <script>(async () => { for (;;) await fetch('/poll', { method: 'POST' }) })()</script>`;
    await run([page(html), click]);
    expect([posts().length, bench.site.received('/poll').length]).toEqual([1, 2]);
  });

  test('sends its write though the page or the step moves on at once', async () => {
    const next = page('Next', '/next');
    await run([page(button(`${POST}; location = '/next'`)), click]);
    await run([page(button(POST)), click, next]);
    expect(posts()).toHaveLength(2);
  });

  test.each([
    ['its frame is removed', `frames[0].${POST}; document.querySelector('iframe').remove()`],
    [
      'it is aborted',
      `const off = new AbortController(); fetch('/post', { method: 'POST', signal: off.signal }); off.abort()`,
    ],
  ])('is no success if the write of its commit still waits its turn when %s', async (_, send) => {
    const track = `fetch('${elsewhere()}/track', { method: 'POST', mode: 'no-cors' })`;
    bench.site.on('/stream', 'hold');
    // Chrome opens six connections to a site, and these take them all.
    const clog = { eval: `() => { for (let n = 0; n < 12; n++) fetch('/stream', { cache: 'no-store' }) }` };
    const open = page(`<iframe src=/frame></iframe>${button(`${send}; ${track}`)}`);
    await run([open, clog]);
    await eventually(() => bench.site.received('/stream').length === 6);
    const { message, doubt } = await fail([{ ...click, commit: true }]);
    expect(message).toContain('called off by the page');
    expect([doubt, posts()]).toEqual([expect.any(String), []]);
  });

  test('does not ask for a login after a write', async () => {
    bench.target.login = { url: page('', '/login').open, loggedOut: ['/login'] };
    bench.site.on('/post', { status: 303, headers: { location: '/login' } });
    expect(await fail([page(FORM), click])).toMatchObject({ code: 'error', doubt: 'wrote' });
  });

  test('that has failed sends nothing later, nor as its page is left', async () => {
    bench.site.on('/go', 'hold');
    const open = page(button(`onpagehide = () => navigator.sendBeacon('/post'); fetch('/go').finally(() => ${POST})`));
    expect((await fail([open, click, inVain])).doubt).toBeUndefined();
    for (const visit of bench.site.received('/go')) visit.reply();
    await run([page('', '/next')]);
    expect(posts()).toEqual([]);
    expect((await bench.chrome.tabs()).map(({ url }) => url)).not.toContain(open.open);
  });
});

describe('a write whose connection is dropped goes once', () => {
  test.each([
    ['a form', FORM],
    ['a fetch', button(POST)],
  ])('from %s, over HTTP/1.1 beside a stream and over HTTP/2', async (_, html) => {
    bench.site.on('/stream', 'hold');
    bench.site.on('/post', dropFirst());
    const stream =
      '<script>new EventSource("/stream"); fetch("/other").then(() => document.body.id = "ready")</script>';
    expect((await fail([page(html + stream), { waitFor: '#ready' }, click])).doubt).toBe('lost');
    expect(posts()).toHaveLength(1);

    const front = await startHttp2Front(bench.site.url);
    bench.site.on('/post', () => (posts().length === 2 ? front.cut() : {}));
    page(html);
    expect((await fail([{ open: `${front.url}/page` }, click])).doubt).toBe('lost');
    expect(posts()).toHaveLength(2);
  });

  test('after a preflight, and as a plain link that is a commit', async () => {
    const headers = { 'access-control-allow-origin': '*', 'access-control-allow-headers': '*' };
    bench.site.on('OPTIONS /post', { headers });
    bench.site.on('POST /post', dropFirst());
    const open = page(button(`fetch('${elsewhere()}/post', { method: 'POST', headers: { token: 1 } })`));
    expect((await fail([open, click])).doubt).toBe('lost');
    expect(posts()).toHaveLength(1);

    bench.site.on('/vote', (visit) => {
      visit.drop();
      return 'hold';
    });
    expect((await fail([page('<a href=/vote>Vote</a>'), { click: 'a', commit: true }])).doubt).toBe('lost');
    expect(bench.site.received('/vote')).toHaveLength(1);
  });
});

describe('a write beside a stream on its HTTP/2 connection', () => {
  const STREAM = `<script>stream = new EventSource('/stream'); stream.onopen = () => document.body.id = 'ready'</script>`;
  async function beside(html: string) {
    const front = await startHttp2Front(bench.site.url);
    page(`<body>${html}${STREAM}`);
    return { front, actions: [{ open: `${front.url}/page` }, { waitFor: '#ready' }, click] };
  }

  test.each([
    ['a form', FORM],
    ['a fetch', button(POST)],
  ])('goes once from %s whose connection is dropped', async (_, html) => {
    const { front, actions } = await beside(html);
    bench.site.on('/post', dropFirst(front.cut));
    expect((await fail(actions)).doubt).toBe('lost');
    expect(posts()).toHaveLength(1);
  });

  test('is no success if its frame is removed while it waits', async () => {
    const send = `frames[0].${POST}; setTimeout(() => document.querySelector('iframe').remove())`;
    const { actions } = await beside(`<iframe src=/frame></iframe>${button(send)}`);
    bench.site.on('/post', 'hold');
    // Should the frame outlast the gate's wait, the write goes and has no answer.
    expect((await fail(actions)).message).toMatch(/Sending failed: \S+ \S+ (was called off by the page|had no answer)/);
  });

  test('goes once where the stream is that of the user’s tab', async () => {
    const front = await startHttp2Front(bench.site.url);
    page(`<script>new EventSource('/stream').onopen = () => fetch('/streaming')</script>`, '/theirs');
    await bench.chrome.openTab(`${front.url}/theirs`);
    await bench.site.arrived('/streaming');
    page(FORM);
    bench.site.on('/post', dropFirst(front.cut));
    expect((await fail([{ open: `${front.url}/page` }, click])).doubt).toBe('lost');
    expect(posts()).toHaveLength(1);
  });

  test('goes once when the link is lost ahead of its answer', async () => {
    const { actions } = await beside(button(`${POST}.finally(() => fetch('/over'))`));
    bench.site.on(
      '/post',
      dropFirst(() => void disconnectBrowsers()),
    );
    expect((await fail(actions)).doubt).toBe('lost');
    await bench.site.arrived('/over');
    expect(posts()).toHaveLength(1);
  });

  test('looks to the site and to the page like any other', async () => {
    const send = `fetch('/post', { method: 'POST', headers: { token: 1 }, body: 'é' })
      .then((reply) => reply.json()).then(({ id }) => document.body.id = id + stream.readyState)`;
    const html = `${button(send)}${FORM.replace('<button>Post</button>', '<input type=submit>')}`;
    const { front, actions } = await beside(html);
    bench.site.on('/cookie', { html: '', headers: { 'set-cookie': 'me=ada; HttpOnly; Secure; SameSite=Strict' } });
    bench.site.on('/done', { html: '<p id=done>Done' });
    bench.site.on('/post', ({ headers }) =>
      headers.token
        ? { body: gzipSync('{"id": "open"}'), headers: { 'content-encoding': 'gzip' } }
        : { status: 303, headers: { location: '/done', 'set-cookie': 'me=grace; HttpOnly; Secure' } },
    );
    const cookie = { open: `${front.url}/cookie` };
    const both = [
      { response: '/post', as: 'reply' },
      { waitFor: '#open1' },
      { click: '[type=submit]' },
      { waitFor: '#done' },
    ];
    expect((await run([cookie, ...actions, ...both])).value).toMatchObject({ reply: { json: { id: 'open' } } });
    expect(bench.site.received('/done')[0]!.headers.cookie).toBe('me=grace');

    page(`${html}<script>stream = { readyState: 1 }</script>`);
    await run([cookie, actions[0], click, ...both]);
    const seen = posts().map(({ headers, body }) => ({ ...headers, body }));
    expect(seen.slice(0, 2)).toEqual(seen.slice(2));
  });

  test('reaches an API at another origin, whether that answers with no body, wants a login or drops', async () => {
    const api = await startHttp2Front(bench.site.url);
    const headers = {
      'access-control-allow-origin': '*',
      'access-control-allow-headers': '*',
      'access-control-allow-methods': '*',
    };
    bench.site.on('OPTIONS /note', { headers });
    bench.site.on('/poll', 'hold');
    bench.site.on('PUT /note', { status: 204, headers });
    const send = `fetch('${api.url}/note', { method: 'PUT', headers: { token: 1 }, body: 'hi' })
      .then(({ status }) => document.body.id = 'is' + status)`;
    await run([page(`${button(send)}<script>fetch('${api.url}/poll')</script>`), click, { waitFor: '#is204' }]);
    bench.site.on('PUT /note', { status: 401, headers: { ...headers, 'www-authenticate': 'Basic' } });
    await run([click, { waitFor: '#is401' }]);

    const before = bench.site.received('PUT /note').length;
    bench.site.on('PUT /note', () =>
      bench.site.received('PUT /note').length === before + 1 ? api.cut() : { headers },
    );
    expect((await fail([click])).doubt).toBe('lost');
    expect(bench.site.received('PUT /note').slice(before)).toMatchObject([{ body: 'hi' }]);
  });

  test('gets through an HTTP login that the profile has', async () => {
    const { front, actions } = await beside(button(POST));
    const guarded: Handler = ({ headers }) =>
      headers.authorization ? { html: 'In' } : { status: 401, headers: { 'www-authenticate': 'Basic' } };
    bench.site.on('/in', guarded);
    bench.site.on('/post', guarded);
    await run([{ open: `${front.url.replace('//', '//ada:secret@')}/in` }, ...actions]);
    expect(posts().filter(({ headers }) => headers.authorization)).toHaveLength(1);
  });

  test('is reported if it holds a file and Chrome sends it again', async () => {
    const form =
      '<form method=post action=/post enctype=multipart/form-data><input type=file name=f><button>Post</button>';
    const { front, actions } = await beside(form);
    writeFileSync(`${bench.context.cwd}/note.txt`, 'A note');
    actions.splice(2, 0, { upload: 'input', files: [{ path: 'note.txt' }] } as any);
    bench.site.on('/post', dropFirst(front.cut));
    expect(await fail(actions)).toMatchObject({ doubt: 'lost', warnings: [expect.stringContaining('have it twice')] });
    expect(posts()[0]!.body).toContain('A note');
  });
});

describe('the gate reaches', () => {
  const DONE = `document.body.id = 'done'`;
  const ready = (html: string) => `<body>${html.replace('<button', '<button disabled')}`;
  const ENABLE = `document.querySelector('button').disabled = false`;
  const senders: Record<string, () => string> = {
    'a frame of another site'() {
      const answer = `${POST}.finally(() => parent.postMessage('done', '*'))`;
      page(`<script>onmessage = () => ${answer}; parent.postMessage('ready', '*')</script>`, '/frame');
      return ready(`${button(`frames[0].postMessage('', '*')`)}<iframe src=${elsewhere()}/frame></iframe>
        <script>onmessage = ({ data }) => data === 'ready' ? ${ENABLE} : ${DONE}</script>`);
    },
    'a popup'() {
      page(`<script>${POST}.finally(() => new BroadcastChannel('').postMessage(''))</script>`, '/popup');
      return `${button(`window.open('/popup', '', 'noopener')`)}
        <script>new BroadcastChannel('').onmessage = () => ${DONE}</script>`;
    },
    'a worker'() {
      script('/worker.js', `onmessage = () => ${POST}.finally(() => postMessage(''))`);
      return `${button(`worker.postMessage('')`)}
        <script>worker = new Worker('/worker.js'); worker.onmessage = () => ${DONE}</script>`;
    },
    'a shared worker'() {
      script(
        '/shared.js',
        `onconnect = ({ ports: [port] }) => port.onmessage = () => ${POST}.finally(() => port.postMessage(''))`,
      );
      return `${button(`port.postMessage('')`)}
        <script>port = new SharedWorker('/shared.js', '' + Math.random()).port; port.onmessage = () => ${DONE}</script>`;
    },
    'a service worker': () => ready(button(`${POST}.finally(() => ${DONE})`)) + serviceWorker(ENABLE),
  };
  function serviceWorker(then: string) {
    script(
      '/sw.js',
      'onactivate = (e) => e.waitUntil(clients.claim()); onfetch = (e) => e.respondWith(fetch(e.request))',
    );
    return `<script>{ const { serviceWorker: sw } = navigator, go = () => { ${then} };
      sw.register('/sw.js'); sw.controller ? go() : sw.oncontrollerchange = go }</script>`;
  }
  const commit = { click: 'button', commit: true };

  test.each(Object.keys(senders))('%s: a dry run blocks its write, and a real one is sent once', async (name) => {
    const actions = [page(senders[name]!()), click, { waitFor: '#done' }];
    bench.site.on('/post', dropFirst());
    expect((await run([...actions, commit], { rehearse: true })).warnings).toEqual([]);
    expect(posts()).toEqual([]);
    expect(bench.context.logged.join()).toMatch(/would send POST http:\S+\/post/);

    expect((await fail(actions)).doubt).toBe('lost');
    expect(posts()).toHaveLength(1);
  });

  test('a form that opens a new tab', async () => {
    bench.site.on('/post', { status: 502 });
    expect((await fail([page(FORM.replace('<form', '<form target=_blank')), click])).doubt).toBe('lost');
  });

  test('a WebSocket', async () => {
    const server = new WebSocketServer({ port: 0, host: '127.0.0.1' });
    onTestFinished(() => server.close());
    await once(server, 'listening');
    const heard: string[] = [];
    server.on('connection', (socket) =>
      socket.on('message', (message) => {
        heard.push(String(message));
        socket.send('');
      }),
    );
    const open = page(
      ready(`${button(`socket.send('hi')`)}<script>
        socket = new WebSocket('ws://127.0.0.1:${(server.address() as AddressInfo).port}');
        socket.onopen = () => ${ENABLE}; socket.onmessage = () => ${DONE}</script>`),
    );
    await run([open, click, commit], { rehearse: true });
    expect(bench.context.logged.join()).toContain('would send a WebSocket message');
    expect((await fail([click, { waitFor: '#done' }, inVain])).doubt).toBe('wrote');
    expect(heard).toEqual(['hi']);
  });

  test('a service worker that the user’s visit has left idle', async () => {
    bench.site.on('POST /post', { json: { id: 1 } });
    page('Done', '/done');
    const leaves = button(`${POST}.then((reply) => reply.json()).then(() => location = '/done')`);
    const open = page(ready(leaves) + serviceWorker(`${ENABLE}; fetch('/ready')`));
    const { id } = await bench.chrome.openTab(open.open);
    await bench.site.arrived('/ready');
    const link = (await openLink(bench.chrome.cdpPort))!;
    const sessionId = await openSession(link, id);
    await link.call('ServiceWorker.enable', {}, sessionId);
    await link.call('ServiceWorker.stopAllWorkers', {}, sessionId);
    await removeTab(link, id);
    link.close();
    for (const count of [1, 2, 3]) {
      const { value } = await run([open, commit, { response: '/post', as: 'reply' }, { waitFor: { text: 'Done' } }]);
      expect([(value as any).reply.json, posts().length]).toEqual([{ id: 1 }, count]);
    }
  });

  test('no tab of the user’s, though it shares a service worker', async () => {
    const theirs = page(serviceWorker(`${POST}.then(() => fetch('/posted'))`), '/theirs').open;
    bench.site.on('/clicked', async () => {
      await bench.chrome.openTab(theirs);
      await bench.site.arrived('/posted');
      return {};
    });
    const open = page(ready(button(`fetch('/clicked').then(() => ${DONE})`)) + serviceWorker(ENABLE));
    await run([open, click, { waitFor: '#done' }, commit], { rehearse: true });
    expect([posts().length, bench.context.logged]).toEqual([1, ['Dry run: would click button.']]);
    expect((await bench.chrome.tabs()).map(({ url }) => url)).toContain(theirs);
  });
});

describe('a dry run', () => {
  test('leaves a page that saves each change as it was', async () => {
    const open = page(`<form onchange="fetch('/post', { method: 'POST', keepalive: true })">
      <input value=Old><select><option>draft<option>public</select></form><button>Publish</button>`);
    const edits = [{ fill: 'input', text: 'New' }, { press: 'Tab' }, { select: 'select', value: 'public' }];
    await run([open, ...edits, { ...click, commit: true }], { rehearse: true });
    expect(posts()).toEqual([]);
    expect(bench.context.logged).toEqual([
      `Dry run: would send POST ${bench.site.url}/post.`,
      'Dry run: would click button.',
    ]);
  });

  test('ends as left out where the page cannot go on, but fails where nothing was blocked', async () => {
    const rest = [
      { ...inVain, as: 'next' },
      { ...click, commit: true },
    ];
    const open = page(FORM);
    expect((await run([open, click, ...rest], { rehearse: true })).value).toEqual({ url: open.open, next: null });
    expect(posts()).toEqual([]);
    expect((await fail([open, ...rest], { rehearse: true })).message).toContain('#never');
  });
});
