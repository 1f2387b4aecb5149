import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { inspectionView } from '../src/cli/views/inspection.ts';
import { attachTab, openLink, openSession } from '../src/project/chrome/attach-tab.ts';
import { freePort, startChrome, type TestChrome } from './support/chrome.ts';
import { startDokuWiki } from './support/dokuwiki.ts';
import { startGitea, withoutGitea } from './support/gitea.ts';
import { connectAgent } from './support/mcp.ts';
import { withoutPhpSites } from './support/php.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';
import { startWordPress } from './support/wordpress.ts';

const project = new TestProject();
let chrome: TestChrome;
let site: Site;
beforeAll(async () => {
  [chrome, site] = await Promise.all([startChrome(), startSite(), project.up()]);
  const web = { cdpPort: chrome.cdpPort, profile: chrome.profile };
  const members = { ...web, login: { url: `${site.url}/login`, loggedIn: '#avatar' } };
  project.write('config/browser-targets.json', { targets: { web, members } });
});
afterAll(() => Promise.all([project.close(), chrome?.close(), site?.close()]));

/** What a terminal shows of a page, cut into the actions that a person would copy. */
async function inspect(url: string, ...flags: string[]) {
  const { json, stderr, code } = await project.pawl(['inspect', url, ...flags]);
  expect(code, stderr).toBe(0);
  const text = inspectionView(json);

  expect(parse(text)).toHaveLength(json.controls.length + json.lists.length);
  const actions = text.match(/^- .*(\n {2}.*)*/gm) ?? [];
  const copy = (words: RegExp, typed?: string) => {
    const action = actions.find((one) => words.test(one));
    expect(action, `${words} in\n${text}`).toBeDefined();
    return typed === undefined ? action! : action!.replace('text: ""', `text: ${JSON.stringify(typed)}`);
  };
  return { ...json, text, copy, open: `- open: ${JSON.stringify(url)}` };
}

async function runPasted(...actions: string[]) {
  const pasted = actions.join('\n').replace(/^/gm, '      ');
  project.write(
    'definitions/pasted.yaml',
    `id: pasted\nplatform: web\nsteps:\n  - id: it\n    browser:\n${pasted}\nresult: "{{ steps.it }}"`,
  );
  const { json, stderr } = await project.pawl(['run', 'pasted', '--json']);
  expect(json, stderr).toMatchObject({ status: 'success' });
  return json.output;
}

async function logIn(url: string, { user, password }: { user: string; password: string }, button: RegExp) {
  project.write('.env', `PASSWORD=${password}\n`);
  const { open, copy } = await inspect(url);
  await runPasted(open, copy(/fill.*Username/, user), copy(/fill.*PASSWORD/), copy(button));
}

const page = (path: string, html: string) => {
  site.on(`GET ${path}`, { html: `<!doctype html><meta charset="utf-8">${html}` });
  return site.url + path;
};
const titles = (count: number) => Array.from({ length: count }, (_, at) => `Report ${at + 1}`);

describe('what it prints works as it is pasted', () => {
  test.skipIf(withoutGitea)('on Gitea', async () => {
    const gitea = await startGitea();
    onTestFinished(gitea.close);
    for (const title of ['Next steps', ...titles(20)]) await gitea.api(`/repos/${gitea.user}/news/issues`, { title });
    await logIn(`${gitea.url}/user/login`, gitea, /click.*button.*Sign In/);

    const form = await inspect(`${gitea.repo}/issues/new`);
    await runPasted(
      form.open,
      form.copy(/fill.*Title/, 'Pasted'),
      form.copy(/fill.*comment/, 'Words'),
      form.copy(/Create Issue/),
    );
    const issues = (await gitea.issues()).reverse();
    expect(issues[0]).toMatchObject({ title: 'Pasted', body: 'Words' });

    const list = await inspect(`${gitea.repo}/issues`);
    const { rows } = await runPasted(list.open, list.copy(/extract/));
    const told = ({ title, html_url }) => `${title} at ${html_url} by ${gitea.user}`;
    expect(rows.map(({ title, url, author }) => `${title} at ${url} by ${author}`).sort()).toEqual(
      issues.map(told).sort(),
    );
    expect(rows[0]).toMatchObject(list.lists[0].sample);
  });

  test.skipIf(withoutPhpSites)('on WordPress', async () => {
    const blog = await startWordPress();
    onTestFinished(blog.close);
    const headers = { authorization: `Basic ${btoa(`${blog.user}:${await blog.applicationPassword()}`)}` };
    for (const [at, title] of titles(21).entries()) {
      const body = new URLSearchParams({ title, status: 'publish', date: `${2000 + at}-01-01T00:00:00` });
      await fetch(`${blog.url}/?rest_route=/wp/v2/posts`, { method: 'POST', headers, body });
    }
    await logIn(`${blog.url}/wp-login.php`, blog, /click.*Log In/);

    for (const path of ['/', '/wp-admin/edit.php']) {
      const { open, copy } = await inspect(blog.url + path);
      const { rows } = await runPasted(open, copy(/extract/));
      expect(rows.map(({ title }) => title).sort()).toEqual(['Hello world!', ...titles(21)].sort());
      expect(rows[0]).toMatchObject({ url: expect.stringContaining(blog.url), date: expect.stringMatching(/\d{4}/) });
    }
  });

  test.skipIf(withoutPhpSites)('on DokuWiki', async () => {
    const wiki = await startDokuWiki();
    onTestFinished(wiki.close);
    await logIn(`${wiki.url}/doku.php?do=login`, wiki, /click.*button.*Log In/);

    const table = '^ Name ^ Due date ^\n| Ada | 2026-01-01 |\n| Bob | 2026-02-01 |';
    const form = await inspect(`${wiki.url}/doku.php?id=plan&do=edit`);
    await runPasted(form.open, form.copy(/fill.*wiki_*text/, table), form.copy(/click.*name: Save/));
    expect(wiki.page('plan')).toBe(table);

    const { open, copy } = await inspect(`${wiki.url}/doku.php?id=plan`);
    expect((await runPasted(open, copy(/extract/))).rows).toEqual([
      { name: 'Ada', dueDate: '2026-01-01' },
      { name: 'Bob', dueDate: '2026-02-01' },
    ]);
  });

  test('in frames and shadow roots, and with names that look like expressions', async () => {
    const button = (id: string, name = 'Save') => `<button onclick="fetch('/pressed?id=${id}')">${name}</button>`;
    page('/framed', `<script>document.write(\`${button('${window.name}')}\`)</script>`);
    page('/listed', '<ul><li>One lamp<li>Two chairs</ul>');
    const elsewhere = site.url.replace('127.0.0.1', 'localhost');
    const url = page(
      '/parts',
      `${button('own')} ${button('odd', `It's "{{ 1 + 1 }}" at \${HOME} # now`)}
      <x-box><template shadowrootmode="open">${button('shadow', 'Send')}</template></x-box>
      <iframe name="far" src="${elsewhere}/framed"></iframe> <iframe src="/framed"></iframe> <iframe src="/framed"></iframe>
      <iframe id="stock" src="/listed"></iframe> <iframe hidden src="/framed"></iframe>
      <form><input type="hidden" name="children"><input type="hidden" name="labels"></form>
      <div id="plain" style="cursor: pointer" onclick="fetch('/pressed?id=plain')"><b>Archive</b></div>`,
    );
    const { open, text, copy } = await inspect(url);
    const { rows } = await runPasted(open, ...text.match(/^- \{click.*/gm), copy(/extract/));
    expect(site.received('GET /pressed').map(({ query }) => query.id)).toEqual([
      'own',
      'odd',
      'shadow',
      'plain',
      'far',
      '',
      '',
    ]);
    expect(rows).toEqual([{ text: 'One lamp' }, { text: 'Two chairs' }]);
  });
});

test('it tells nothing that a field holds, and no secret', async () => {
  const long = `private-${'k3y'.repeat(40)}`;
  project.write('.env', `SHOP_TOKEN=private-token\nSHOP_KEY=${long}\n`);
  const row = (n: number) => `<li><textarea>private note ${n}</textarea> <button>Remove</button>`;
  const { text, ...inspection } = await inspect(
    page(
      '/private',
      `<input type="password" value="private-word"> <input placeholder="Name" value="private name">
      <label>Note <textarea>private draft</textarea></label> <ul>${row(1)}${row(2)}</ul>
      <span id="wait">Wait <input value="private days"></span> <button aria-labelledby="wait"></button>
      <div contenteditable>private text <a href="/x">private link</a></div>
      <table><thead><tr><th>Key<th>Use<tbody><tr><td>private-token<td><input value="private use"></table>
      <button id="copy">${long}</button>`,
    ),
  );
  expect(inspection.controls.map(({ verb }) => verb).join(' ')).toBe(
    'fill fill fill fill click fill click fill click fill fill click',
  );
  expect(inspection.lists[0].sample).toEqual({ key: '***' });
  expect(JSON.stringify(inspection).replaceAll('/private', '')).not.toContain('private');
});

test('--pick prints the element that is clicked and its list, and the page does not get the click', async () => {
  const row = (name: string) => `<tr><td>${name}<td><button onclick="fetch('/removed')"><b>Remove</b></button>`;
  page(
    '/people',
    `<table hidden><thead><tr><th>Name<th></thead>${row('Ada')}${row('Bob')}</table>
    <button onclick="document.querySelector('table').hidden = false">Show</button>`,
  );
  const url = page('/pick', '<iframe id="people" src="/people"></iframe>');
  const picking = project.spawn(['inspect', url, '--pick']);
  await picking.printed('Click an element');

  const link = (await openLink(chrome.cdpPort))!;
  const { id } = (await chrome.tabs()).find((tab) => tab.url === url)!;
  const frame = (await attachTab(link, id, await openSession(link, id))).page.frameLocator('iframe');
  await frame.getByText('Show').press('F2');
  await frame.getByText('Show').click();
  await frame.getByText('Show').press('F2');
  await frame
    .getByText('Remove')
    .last()
    .click()
    .catch(() => {});
  const { json } = await picking.done;
  expect(json.controls).toEqual([{ verb: 'click', target: expect.stringMatching(/^iframe#people >> .*Bob.*Remove/) }]);
  expect(json.lists).toMatchObject([{ count: 2, sample: { name: 'Ada' } }]);
  expect(site.received('GET /removed')).toEqual([]);
  expect((await chrome.tabs()).map((tab) => tab.url)).not.toContain(url);
});

test('it says when the page is not the one that was meant', async () => {
  site.on('GET /gone', { status: 404, html: 'Gone' });
  const { json } = await project.pawl(['inspect', `${site.url}/gone`, '--platform', 'members']);
  expect(json.warnings).toEqual([expect.stringContaining('HTTP 404'), expect.stringContaining('pawl login members')]);
  const down = await project.pawl(['inspect', `http://127.0.0.1:${await freePort()}/`]);
  expect([down.code, down.stderr]).toEqual([1, expect.stringContaining('ERR_CONNECTION_REFUSED')]);
  const bare = await project.pawl(['inspect', 'shop.invalid/news']);
  expect([bare.code, bare.stderr]).toEqual([2, expect.stringContaining('https://shop.invalid/news')]);
});

test('an agent gets the same over MCP, for web pages only, and its program is told to ask first', async () => {
  const agent = await connectAgent(project);
  onTestFinished(agent.close);
  const url = page(
    '/late',
    `<script>setTimeout(() => (document.body.innerHTML = '<button>Go</button>'), 200)</script><body>`,
  );
  expect((await agent.call('pawl_inspect', { url })).controls).toEqual([
    { verb: 'click', target: { role: 'button', name: 'Go' } },
  ]);
  expect(await agent.refusal('pawl_inspect', { url: `file://${project.write('notes.html', 'Notes')}` })).toContain(
    'no web address',
  );
  const { annotations } = (await agent.client.listTools()).tools.find(({ name }) => name === 'pawl_inspect')!;
  expect(annotations).toMatchObject({ readOnlyHint: false, openWorldHint: true });
});
