import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { type Reply, type Site, startSite, type Visit } from './support/site.ts';

const project = new TestProject({ env: { SYNC_FILES_TOKEN: 'for-uploads' } });
let chrome: TestChrome;
let site: Site;

beforeAll(async () => {
  [chrome, site] = await Promise.all([startChrome(), startSite()]);
  for (const file of ['definitions/sync-files.yaml', 'definitions/watch-value.yaml']) {
    project.write(file, readFileSync(join(packageRoot, file)));
  }
  const login = { url: `${site.url}/login`, loggedOut: ['**/login'] };
  const web = { cdpPort: chrome.cdpPort, profile: chrome.profile, login };
  project.write('config/browser-targets.json', { targets: { web } });
});
afterAll(() => Promise.all([project.close(), chrome.close(), site.close()]));

async function run(id: string, ...flags: string[]) {
  const { json, stderr } = await project.pawl(['run', id, ...flags]);
  if (!json?.runId) throw new Error(`No record: ${stderr}`);
  return json;
}

test.each(['sync-files', 'watch-value'])('%s says what to set when it has only its defaults', async (id) => {
  expect(await run(id)).toMatchObject({ status: 'failed', error: expect.stringContaining(`config/${id}.json`) });
});

describe('sync-files', () => {
  const names = ['jan.csv', 'feb.csv', 'März 2026.csv', 'q1/total.csv', '../../escape.csv'];
  const ids = () => names.map((_, id) => id);
  const uploaded = () => site.received('POST /upload').map(({ body }) => Number(/rows of file (\d+)/.exec(body)![1]));
  const downloaded = () => site.received('/files/get/*').map(({ path }) => Number(path.split('/').pop()));
  const forMembers = (answer: (visit: Visit) => Reply) => (visit: Visit) =>
    visit.headers.cookie === 'session=member' ? answer(visit) : { status: 302, headers: { location: '/login' } };

  let visits = 0;
  const signature = (id: number) => (id === 1 ? `?X-Amz-Expires=60&X-Amz-Signature=${++visits}` : '');

  function listPage({ query }: Visit): Reply {
    const from = Number(query.from ?? 0);
    const links = ids().map((id) => `<p><a download href="get/${id}${signature(id)}">${names[id]}</a>`);
    const next = from + 2 < names.length ? `<p><a rel=next href="?from=${from + 2}">Next</a>` : '';
    return { html: links.slice(from, from + 2).join('') + next };
  }

  beforeAll(() => {
    site.on('/login', { html: '<h1>Log in</h1>' });
    site.on('/welcome', { headers: { 'set-cookie': 'session=member' }, html: '<title>Welcome</title>' });
    site.on('/files/', forMembers(listPage));
    site.on(
      '/files/get/*',
      forMembers(({ path }) => ({ body: `rows of file ${path.split('/').pop()}` })),
    );
    site.on('POST /upload', { status: 201 });
    project.write('config/sync-files.json', { listUrl: `${site.url}/files/`, uploadUrl: `${site.url}/upload` });
  });

  test('waits for the login, then uploads the files of every page', async () => {
    const running = run('sync-files');
    await eventually(async () => expect((await project.pawl(['inbox'])).json).toMatchObject([{ kind: 'login' }]));
    expect(uploaded()).toEqual([]);

    await chrome.openTab(`${site.url}/welcome`);
    await eventually(async () => (await chrome.tabs()).some(({ title }) => title === 'Welcome'));
    site.on('/login', { status: 302, headers: { location: '/files/' } });
    expect(await project.pawl(['login', 'web'])).toMatchObject({ code: 0 });

    expect(await running).toMatchObject({ status: 'success', output: { uploaded: names, skipped: 0 } });
    expect(uploaded()).toEqual(ids());
    const third = site.received('POST /upload')[2]!;
    expect(third.headers.authorization).toBe('Bearer for-uploads');
    expect(third.body).toContain('filename="März 2026.csv"');
    expect(project.read('downloads/..-..-escape.csv')).toBe('rows of file 4');
  });

  test('a second run repeats nothing, and a later one takes only what is new', async () => {
    expect(await run('sync-files')).toMatchObject({ status: 'success', output: { uploaded: [], skipped: 5 } });
    names.push('apr.csv');
    expect(await run('sync-files')).toMatchObject({ status: 'success', output: { uploaded: ['apr.csv'] } });
    expect(downloaded()).toEqual(ids());
    expect(uploaded()).toEqual(ids());
  });

  test('an upload that was refused leaves no doubt, and the next run sends it', async () => {
    names.push('refused.csv');
    site.on('POST /upload', { status: 401 });
    expect((await run('sync-files')).output).toMatchObject({ uploaded: [], failed: 1, unknown: 0 });
    site.on('POST /upload', { status: 201 });
    expect((await run('sync-files')).output).toMatchObject({ uploaded: ['refused.csv'], failed: 0 });
  });

  test('an upload that got no answer is reported, and not sent again', async () => {
    names.push('may.csv');
    site.on('POST /upload', (visit) => {
      visit.drop();
      return 'hold';
    });
    expect(await run('sync-files')).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
    expect(await run('sync-files')).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
    expect(uploaded().filter((id) => id === names.indexOf('may.csv'))).toHaveLength(1);
  });
});

describe('watch-value', () => {
  const notices = () => site.received('POST /hook').map(({ json }) => `${json.from} → ${json.to}`);

  function watch(price: string, ...flags: string[]) {
    site.on('/shop', { html: `<h1>Kettle</h1><p id=price>${price}</p>` });
    return run('watch-value', ...flags);
  }

  beforeAll(() => {
    site.on('POST /hook', {});
    const config = { url: `${site.url}/shop`, selector: '#price', notifyUrl: `${site.url}/hook` };
    project.write('config/watch-value.json', config);
  });

  test('notifies of each change and of nothing else', async () => {
    const changed = [];
    for (const price of ['20 €', '20 €', '18 €', '18 €', '20 €', '18 €']) {
      changed.push((await watch(price)).output.changed);
    }
    expect(changed).toEqual([false, false, true, false, true, true]);
    expect(notices()).toEqual(['20 € → 18 €', '18 € → 20 €', '20 € → 18 €']);
  });

  test('neither a dry run nor a page that is down uses up a change', async () => {
    expect(await watch('15 €', '--dry-run')).toMatchObject({ status: 'success' });
    site.on('/shop', { status: 404, html: '<p id=price>Not found</p>' });
    expect(await run('watch-value')).toMatchObject({ status: 'failed' });
    expect(notices()).toHaveLength(3);
    await watch('15 €');
    expect(notices().slice(3)).toEqual(['18 € → 15 €']);
  });

  test('a notice that may have arrived is not sent again', async () => {
    site.on('POST /hook', { status: 500 });
    expect(await watch('12 €')).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
    expect(await watch('12 €')).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
    expect(notices().slice(4)).toEqual(['15 € → 12 €']);
  });

  test('another element starts afresh', async () => {
    const { output } = await watch('12 €', '--set', 'selector=h1');
    expect(output).toMatchObject({ value: 'Kettle', changed: false });
    expect(notices()).toHaveLength(5);
  });
});
