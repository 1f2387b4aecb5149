import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { browserSteps } from '../../../test/support/browser-steps.ts';
import { freePort } from '../../../test/support/chrome.ts';
import { runBrowser } from './run-browser.ts';

const bench = browserSteps();
const { page } = bench;

const aboutToAct = async () => {};
const run = (actions: any[], overrides = {}) =>
  runBrowser({ actions }, { ...bench.context, target: bench.target, aboutToAct, ...overrides });
const fail = (actions: any[], overrides = {}) => bench.fail(actions, { aboutToAct, ...overrides });

const click = { click: 'button' };
const commit = { ...click, commit: true };
const once = { key: 'k', intend: async () => {} };
const POST = `fetch('/post', { method: 'POST', body: 'hi' })`;
const button = (script: string) => `<button onclick="${script}">Post</button>`;
const posts = () => bench.site.received('POST /post');
const slowly = (reply: object) => () => sleep(400).then(() => reply);

describe('a commit that causes no write', () => {
  const panel = button(`fetch('/tags'); navigator.sendBeacon('/seen'); document.body.append('Are you sure?')`);

  test('is no success, though its page reads and counts', async () => {
    const actions = [page(panel), { ...commit, timeout: '4s' }];
    expect(await fail(actions)).toMatchObject({
      doubt: expect.any(String),
      message: expect.stringContaining('sent no write'),
    });
    expect((await run(actions, { once })).silence).toContain('sent no write');
  });

  test('succeeds with a sign of success, and for an agent', async () => {
    expect(
      (await run([page(panel), commit, { waitFor: { text: 'Are you sure?' } }], { once })).silence,
    ).toBeUndefined();
    await run([page(panel), commit], { commitsEachInput: true });
    await run([page(panel), { ...commit, timeout: '4s' }, page('Listed', '/list'), { waitFor: { text: 'Listed' } }]);
    await bench.site.arrived('/tags', 3);
  });

  test('is no success if its only write could not connect', async () => {
    const send = `fetch('http://localhost:${await freePort()}/', { method: 'POST' }).catch(() => {})`;
    expect((await fail([page(button(send)), { ...commit, timeout: '4s' }])).message).toContain('sent no write');
  });

  test('is not one that waits for an autosave to the same address', async () => {
    bench.site.on('/go', 'hold');
    bench.site.on('/post', ({ body }) => (body === 'draft' ? bench.site.arrived('/go').then(() => ({})) : {}));
    const autosave = `<script>saved = fetch('/post', { method: 'POST', body: 'draft' })</script>`;
    await run([page(button(`fetch('/go'); saved.then(() => ${POST})`) + autosave), commit]);
    expect(posts().map(({ body }) => body)).toEqual(['draft', 'hi']);
  });

  test('is waited for if the page saves late, and judged by that answer', async () => {
    bench.site.on('/post', { status: 500 });
    const { message } = await fail([page(button(`setTimeout(() => ${POST}, 1000)`)), commit]);
    expect([message, posts().length]).toEqual([expect.stringContaining('HTTP 500'), 1]);
  });
});

test('a form that the browser holds back is no success, and the error names the field', async () => {
  const form = '<form method=post action=/post><label>Title <input required></label><button>Post</button></form>';
  const failures = [await fail([page(form), click]), await fail([page(form), commit])];
  for (const { message } of failures) expect(message).toMatch(/did not send the form.*"Title".*fill out/);
  expect([failures.map(({ doubt }) => doubt), posts()]).toEqual([[undefined, 'wrote'], []]);

  const tracker = `fetch('${bench.site.url.replace('127.0.0.1', 'localhost')}/track', { method: 'POST', mode: 'no-cors' })`;
  bench.site.on('/track', {});
  expect((await fail([page(`<body onclick="${tracker}">${form}`), click])).message).toContain('did not send the form');
});

test('a required field that the page empties as it posts is no objection', async () => {
  bench.site.on('/post', {});
  const onSubmit = `this[0].value = ''; setTimeout(() => ${POST}, 500); return false`;
  const open = page(`<form onsubmit="${onSubmit}"><input required></form>`);
  await run([open, { fill: 'input', text: 'Hi' }, { press: 'Enter', commit: true }]);
  expect(posts()).toHaveLength(1);
});

test('a refused commit is made up for by the same write again, and not by another to that address', async () => {
  const twice = (body: string) =>
    page(button(`${POST}.then(() => fetch('/post', { method: 'POST', body: '${body}' }))`));
  bench.site.on('/post', () => ({ status: posts().length % 2 ? 401 : 200 }));
  expect((await fail([twice('query'), commit])).message).toContain('HTTP 401');
  await run([twice('hi'), commit]);
  expect(posts()).toHaveLength(4);
});

describe('a last click', () => {
  test.each([
    ['a read', `fetch('/first')`],
    ['a write', `fetch('/first', { method: 'POST' })`],
  ])('is followed to the write that comes after %s', async (_, first) => {
    bench.site.on('/first', slowly({}));
    bench.site.on('/post', { status: 502 });
    expect((await fail([page(button(`${first}.then(() => ${POST})`)), click])).doubt).toBe('lost');
    expect(posts()).toHaveLength(1);
  });

  test('is followed to the page that its answer leads to', async () => {
    bench.site.on('/post', slowly({}));
    const { open: url } = page('Posted', '/posts/7');
    const { value } = await run([page(button(`${POST}.then(() => location = '/posts/7')`)), commit]);
    expect(value).toEqual({ url });
  });

  test('leaves no redirect that could cancel the next `open`, and no page that cannot be left', async () => {
    bench.site.on('/opening', 'hold');
    bench.site.on('/next', async () => {
      (await bench.site.arrived('/opening')).reply();
      await bench.site.arrived('/tried');
      return { html: '<a href=/page>Back</a><button>Stay</button>' };
    });
    const redirect = `fetch('/opening').then(() => { location = '/elsewhere'; fetch('/tried') })`;
    const first = page(`${button(redirect)}<script>var navigation = 'A menu'</script>`);
    await run([first, click, { waitFor: 'button' }]);
    const url = `${bench.site.url}/next`;
    expect((await run([{ open: url }])).value).toEqual({ url });

    const { value } = await run([click, { open: `${url}#part` }, { click: 'a' }]);
    expect([value, bench.site.received('/elsewhere')]).toEqual([{ url: first.open }, []]);
  });
});

describe('a step whose page stops waiting for an answer', () => {
  /** The page calls its write off once the site has it, and the page has done what it does `meanwhile`. */
  const impatient = (afterwards = '', meanwhile = '') => {
    bench.site.on('/post', ({ body }) => (body === 'first' ? 'hold' : {}));
    bench.site.on('/arrived', () => bench.site.arrived('POST /post').then(() => ({})));
    return `const off = new AbortController();
      fetch('/post', { method: 'POST', body: 'first', signal: off.signal }).catch(() => {});
      fetch('/arrived').then(async () => { ${meanwhile}; off.abort(); ${afterwards} })`;
  };
  const query = `await (await fetch('/post', { method: 'POST', body: 'query' })).text()`;

  test.each([
    ['a click', click, '', ''],
    ['a commit', commit, '', ''],
    ['a click, and goes to another page', click, `location = '/sorry'`, ''],
    ['a click, beside another write to that address', click, '', query],
    ['a commit, and then writes to that address', commit, query, ''],
  ])('is in doubt after %s', async (_, action, afterwards, meanwhile) => {
    page('Sorry', '/sorry');
    const failure = await fail([page(button(impatient(afterwards, meanwhile))), action]);
    expect(failure).toMatchObject({ doubt: 'lost', message: expect.stringContaining('/post was called off by') });
    expect(posts().filter(({ body }) => body === 'first')).toHaveLength(1);
    // That forbids a second attempt.
    expect(failure.partlyAnswered).toBe(afterwards === query || undefined);
  });

  test('succeeds if the step only reads, or has the answer that it was waiting for', async () => {
    await run([page(button(impatient())), click], { onlyReads: true });
    bench.site.on('/real', { json: { id: 7 } });
    const open = page(button(impatient(`fetch('/real', { method: 'POST' })`)));
    const { value } = await run([open, commit, { response: '/real', as: 'reply' }], { once });
    expect(value).toMatchObject({ reply: { json: { id: 7 } } });
  });

  test('succeeds if the page asks again, as a search does at each key', async () => {
    const again = `fetch('/post', { method: 'POST', body: 'second' })`;
    await run([page(button(impatient(again))), click]);
    expect(posts().map(({ body }) => body)).toEqual(['first', 'second']);
  });

  test('succeeds if it sends a form instead', async () => {
    bench.site.on('/post', 'hold');
    bench.site.on('/form', { html: 'Posted' });
    const form = '<form method=post action=/form></form>';
    const send = `const off = new AbortController(); fetch('/post', { method: 'POST', signal: off.signal }).catch(() => {});
      off.abort(); document.forms[0].submit()`;
    await run([page(button(send) + form), commit]);
    expect(bench.site.received('POST /form')).toHaveLength(1);
  });

  test('is in doubt if it moves on ahead of the answer to its commit, but not ahead of a later one', async () => {
    bench.site.on('/post', ({ body }) => (body === 'slow' ? 'hold' : {}));
    page('Next', '/next');
    const moveOn = `fetch('/post', { method: 'POST', body: 'slow' }); location = '/next'`;
    await run([page(button(moveOn)), click]);
    await run([page(button(`${POST}.then(() => { ${moveOn} })`)), commit]);
    expect((await fail([page(button(moveOn)), commit])).message).toContain('/post was called off by the page');
    expect(posts().map(({ body }) => body)).toEqual(['slow', 'hi', 'slow', 'slow']);
  });
});
