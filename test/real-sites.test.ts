import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { runHttp } from '../src/activities/http/run-http.ts';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { type DokuWiki, startDokuWiki } from './support/dokuwiki.ts';
import { eventually } from './support/eventually.ts';
import type { Front, Write } from './support/front.ts';
import { type Gitea, startGitea, withoutGitea } from './support/gitea.ts';
import { withoutPhpSites } from './support/php.ts';
import { TestProject } from './support/project.ts';
import { onDokuWiki, onGitea, onWordPress, type Posting, postRows, targetFor } from './support/real-sites.ts';
import { startSite } from './support/site.ts';
import { stepContext } from './support/step-context.ts';
import { startWordPress, type WordPress } from './support/wordpress.ts';
import { workbook } from './support/workbook.ts';

const project = new TestProject();
let chrome: TestChrome;
beforeAll(async () => {
  [chrome] = await Promise.all([startChrome(), project.up()]);
});
afterAll(() => Promise.all([project.close(), chrome?.close()]));

function setUp(platform: string, password: string, posting: Posting): void {
  const { definition, target } = targetFor(platform, posting, chrome);
  project.write('.env', `SITE_PASSWORD=${password}\n`);
  project.write('config/browser-targets.json', { targets: { [platform]: target } });
  project.define(definition);
  project.define(postRows('post', platform, posting));
  project.define(postRows('post-briefly', platform, posting, { settle: '1s' }));
}

async function run(workflow: string, rows: object[], ...flags: string[]) {
  project.write(`config/${workflow}.json`, { rows });
  const { json, stderr } = await project.pawl(['run', workflow, '--json', ...flags]);
  return { ...json, stderr };
}

const shipped = (id: string) => readFileSync(new URL(`../definitions/${id}.yaml`, import.meta.url), 'utf8');
const ISO_TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
const feedAt = async (url: string) => ((await runHttp({ url, parse: 'feed' }, stepContext())).value as any).items;

/** Posts rows of which each meets a fault, starting logged out, and counts in the site's own store. */
async function postThroughFaults(front: Front, { isCommit, titles }: Posting, isReceipt: RegExp) {
  const faults: [title: string, befall?: (write: Write) => Promise<unknown>][] = [
    ['Release 1.10 is "out" 🎉'],
    ["It's here - finally...", (write) => write.store().then(() => project.kill('worker'))],
    ['Café “Zoë” — 日本語', (write) => write.store().then(write.drop)],
    ['Release 1.10 is "out" 🎉', (write) => write.store().then(() => write.answer(502))],
    ['Stored late -- 2x3', async (write) => [write.answer(504), await sleep(1500), await write.store()]],
  ];
  const rows = faults.map(([title], index) => ({
    id: `row${index}`,
    title,
    body: `Row ${index}, with a comma.\n\nAnd <b>more</b> & more.`,
  }));
  const commitOf = (id: number) => (write: Write) => isCommit(write) && new RegExp(`Row[ +]${id}`).test(write.body);
  for (const [index, [, befall]] of faults.entries()) if (befall) front.onNext(commitOf(index), befall);
  const before = await titles();

  const record = await run('post', rows);
  expect(record, record.stderr).toMatchObject({ status: 'success' });
  expect([record.warnings, front.pending()]).toEqual([undefined, 0]);
  const receipts = record.output.map(({ value }) => value.url);
  expect(receipts).toEqual(rows.map(() => expect.stringMatching(isReceipt)));

  // These are never stored, although the site has the words of each already.
  const lost = [
    { id: 'same', title: rows[1]!.title, body: 'Row 8, another body.' },
    { id: 'part', title: 'Release 1.1', body: 'Row 9.' },
  ];
  front.onNext(commitOf(8), async (write) => write.answer(500));
  front.onNext(commitOf(9), async (write) => write.drop());
  const second = await run('post-briefly', [...rows, ...lost]);
  expect(
    second.output.map(({ status }) => status),
    second.stderr,
  ).toEqual([...rows.map(() => 'duplicate'), 'unknown', 'unknown']);
  expect((await titles()).toSorted()).toEqual([...before, ...rows.map(({ title }) => title)].toSorted());
  return receipts;
}

describe.skipIf(withoutPhpSites)('on a real WordPress', () => {
  let site: WordPress;
  beforeAll(async () => {
    site = await startWordPress();
    setUp('wordpress', site.password, onWordPress(site));
  });
  afterAll(() => site?.close());

  test('a one-line proof sees each row posted once', async () => {
    const receipts = await postThroughFaults(site.front, onWordPress(site), /\?p=\d+$/);
    const posts = await site.posts();
    expect(receipts).toEqual(posts.map(({ id }) => `${site.url}/?p=${id}`));
    expect(posts[0]!.content.match(/<p>.*<\/p>/g)).toEqual([
      '<p>Row 0, with a comma.</p>',
      '<p>And &lt;b&gt;more&lt;/b&gt; &amp; more.</p>',
    ]);
  });

  test('rows-to-wordpress posts each row of a workbook once, and the feeds have it as it was typed', async () => {
    const [title, body] = ['Q&A: <b>Zoë</b> 🎉', '1 < 2 & [gallery] 01067\n\nC:\\new'];
    project.write(
      'posts.xlsx',
      workbook({ Posts: [['For March'], [], ['title', 'body'], ['Plain', 'Text.'], [title, body]] }),
    );
    project.write('definitions/rows-to-wordpress.yaml', shipped('rows-to-wordpress'));
    project.write('config/rows-to-wordpress.json', { file: 'posts.xlsx', status: 'publish' });
    const env = { WORDPRESS_URL: site.url.replace('//', `//${site.user}:${await site.applicationPassword()}@`) };
    site.front.onNext(
      ({ body }) => body.includes('Zoë'),
      (write) => write.store().then(write.drop),
    );
    const before = (await site.posts()).length;
    const runs = [
      await project.pawl(['run', 'rows-to-wordpress'], { env }),
      await project.pawl(['run', 'rows-to-wordpress'], { env }),
    ];
    expect(
      runs.map(({ json }) => [json.status, json.output?.posted]),
      runs[0]!.stderr,
    ).toEqual([
      ['success', ['Plain', title]],
      ['success', []],
    ]);
    const added = (await site.posts()).slice(before);
    expect([added.length, site.front.pending()]).toEqual([2, 0]);

    const url = `${site.url}/?p=${added[1]!.id}`;
    for (const format of ['rss2', 'atom', 'rdf']) {
      const item = (await feedAt(`${site.url}/?feed=${format}`)).find((item) => item.url === url);
      expect(item, format).toMatchObject({ id: url, title, text: body, author: site.user, date: ISO_TIME });
    }
  });

  test('the block editor takes 300 lines as they are', async () => {
    const paragraphs = Array.from({ length: 100 }, (_, n) => [`- line ${n}`, `${n}. *not bold*`]);
    const body = paragraphs.map((lines) => lines.join('\n')).join('\n\n');
    const record = await run('post', [{ id: 'long', title: 'Long', body }]);
    expect([record.status, record.warnings], record.stderr).toEqual(['success', undefined]);
    expect((await site.posts()).at(-1)!.content.match(/<p>.*<\/p>/g)).toEqual(
      paragraphs.map((lines) => `<p>${lines.join('<br>')}</p>`),
    );
  });

  test('a dry run uploads nothing, and `pawl login` sees a login that the form does not show', async () => {
    project.write('dot.gif', Buffer.from('R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=', 'base64'));
    const upload = [
      { open: `${site.url}/wp-admin/media-new.php` },
      { upload: '#plupload-upload-ui input[type=file]', files: 'dot.gif' },
      { click: '.edit-attachment', commit: true, timeout: '1s' },
    ];
    project.define({ id: 'upload', platform: 'wordpress', steps: [{ browser: upload, once: true }] });
    expect((await project.pawl(['run', 'upload', '--dry-run'])).stderr).toMatch(/would send POST \S+async-upload.php/);
    expect(await site.posts({ type: 'attachment', status: 'inherit' })).toEqual([]);
    expect(await project.pawl(['login', 'wordpress'])).toMatchObject({ code: 0 });
  });
});

describe.skipIf(withoutPhpSites)('on a real DokuWiki', () => {
  let wiki: DokuWiki;
  beforeAll(async () => {
    wiki = await startDokuWiki();
    setUp('dokuwiki', wiki.password, onDokuWiki(wiki));
  });
  afterAll(() => wiki?.close());

  test('a one-line proof sees each row posted once', async () => {
    await postThroughFaults(wiki.front, onDokuWiki(wiki), /doku\.php/);
  });

  test("feed-to-wiki adds each item of a feed once, and the wiki's own feeds list the page", async () => {
    const items = [1, 2].map((id) => ({
      id,
      url: `https://example.com/${id}`,
      title: `Q&A ]] {{logo.png}} part ${id}`,
    }));
    const feed = await startSite({
      '/': () => ({ json: { version: 'https://jsonfeed.org/version/1.1', items: items.toReversed() } }),
    });
    onTestFinished(feed.close);
    project.write(
      'definitions/feed-to-wiki.yaml',
      shipped('feed-to-wiki').replace('platform: web', 'platform: dokuwiki'),
    );
    project.write('config/feed-to-wiki.json', { feedUrl: feed.url, wikiUrl: wiki.url, page: 'links' });
    const add = async () => {
      const { json, stderr } = await project.pawl(['run', 'feed-to-wiki']);
      expect(json?.status, stderr).toBe('success');
    };
    await add();
    items.push({ id: 3, url: 'https://example.com/3', title: 'Zoë 🎉' });
    wiki.front.onNext(onDokuWiki(wiki).isCommit, (write) => write.store().then(write.drop));
    await add();
    expect(wiki.page('links').split('\n').filter(Boolean)).toEqual([
      '  * [[https://example.com/1|Q&A )) ((logo.png)) part 1]]',
      '  * [[https://example.com/2|Q&A )) ((logo.png)) part 2]]',
      '  * [[https://example.com/3|Zoë 🎉]]',
    ]);

    for (const type of ['rss1', 'rss2', 'atom1']) {
      const item = (await feedAt(`${wiki.url}/feed.php?type=${type}&linkto=current`)).find(({ url }) =>
        url.endsWith('id=links'),
      );
      expect(item, type).toMatchObject({
        id: expect.any(String),
        title: expect.stringMatching(/^links/),
        text: expect.stringContaining('Q&A'),
        date: ISO_TIME,
      });
    }
  });

  test('a retry adds its line to the page as that is now', async () => {
    const open = `${wiki.url}/doku.php?id=news&do=edit`;
    const read = {
      id: 'old',
      browser: [{ open }, { extract: '#wiki__text', fields: { text: { attr: 'value' } }, as: 'box' }],
    };
    const save = {
      id: 'save',
      browser: [
        { open },
        {
          fill: '#wiki__text',
          text: '{{ steps.old.box[0].text }}\n  * [[https://example.com/{{ item }}|News item {{ item }}]]',
        },
        { click: { role: 'button', name: 'Save' }, commit: true },
      ],
      once: { proof: `${wiki.url}/doku.php?id=news`, settle: '1s' },
    };
    const steps = [{ each: ['a', 'b', 'c', 'd'], dedup: { store: 'news', key: '{{ item }}' }, steps: [read, save] }];
    project.define({ id: 'news', platform: 'dokuwiki', steps });
    const { isCommit } = onDokuWiki(wiki);
    wiki.front.onNext(isCommit, async (write) => write.answer(503));
    wiki.front.onNext(
      (write) => isCommit(write) && write.body.includes('item+d'),
      (write) => write.store().then(write.drop),
    );
    expect((await project.pawl(['run', 'news'])).json).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
    expect((await project.pawl(['resolve', 'news', 'a', '--not-done', '--retry'])).code).toBe(0);
    expect(wiki.page('news').match(/(?<=News item )\w/g)).toEqual(['b', 'c', 'd', 'a']);
  });
});

describe.skipIf(withoutGitea)('on a real Gitea', () => {
  let gitea: Gitea;
  beforeAll(async () => {
    gitea = await startGitea();
    setUp('gitea', gitea.password, onGitea(gitea));
  });
  afterAll(() => gitea?.close());

  test('a one-line proof sees each row posted once', async () => {
    const receipts = await postThroughFaults(gitea.front, onGitea(gitea), /issues\/\d+$/);
    expect(receipts).toEqual((await gitea.issues()).map(({ html_url }) => html_url));
  });

  test("an http step's proof reads the API with the step's credentials", async () => {
    await gitea.api('/user/repos', { name: 'private', private: true });
    const url = `${gitea.url}/api/v1/repos/${gitea.user}/private/issues`;
    const http = {
      url,
      headers: { Authorization: `Basic ${btoa(`${gitea.user}:${gitea.password}`)}` },
      json: { title: "By API, it's" },
    };
    project.define({ id: 'api', steps: [{ http, once: { proof: url } }] });
    gitea.front.onNext(
      (write) => url.endsWith(write.url),
      (write) => write.store().then(write.drop),
    );
    const { json } = await project.pawl(['run', 'api']);
    const issues = await gitea.api(`/repos/${gitea.user}/private/issues`);
    expect([json.status, [json.output.url]]).toEqual(['success', issues.map(({ html_url }) => html_url)]);
  });

  test('its feeds are read', async () => {
    await gitea.api('/user/repos', { name: 'feed', auto_init: true });
    const release = { tag_name: 'v1.10', name: 'Q&A <1.10>', body: '**Tea** & cake' };
    const { html_url: url } = await gitea.api(`/repos/${gitea.user}/feed/releases`, release);
    for (const format of ['rss', 'atom']) {
      expect(await feedAt(`${gitea.url}/${gitea.user}/feed/releases.${format}`), format).toMatchObject([
        {
          id: expect.stringContaining(url),
          url,
          title: release.name,
          text: 'Tea & cake',
          author: gitea.user,
          date: ISO_TIME,
        },
      ]);
    }
  });

  test('a logged-in definition opens an issue and reads it back', async () => {
    const config = { title: 'It "broke" 🎉', body: 'First line\n$(second) <line>' };
    project.define({
      id: 'report',
      platform: 'gitea',
      config,
      steps: [
        {
          id: 'post',
          once: true,
          browser: [
            { open: `${gitea.repo}/issues/new` },
            { fill: '#issue_title', text: '{{ config.title }}' },
            { fill: 'textarea[name=content]', text: '{{ config.body }}' },
            { click: { role: 'button', name: 'Create Issue' }, commit: true },
            { waitFor: '#issue-title-display' },
          ],
        },
        { browser: [{ open: '{{ steps.post.url }}' }, { extract: '#issue-title-display h1', as: 'titles' }] },
      ],
    });
    const posted = async () => (await gitea.issues()).filter(({ title }) => title === config.title);
    expect((await project.pawl(['run', 'report', '--dry-run'])).stderr).toContain('would click button "Create Issue"');
    expect(await posted()).toEqual([]);

    const { json } = await project.pawl(['run', 'report']);
    expect(json).toMatchObject({
      status: 'success',
      output: { titles: [{ text: expect.stringContaining(config.title) }] },
    });
    const issues = await posted();
    expect(issues.map(({ body, html_url }) => [body.replace('\r', ''), html_url])).toEqual([
      [config.body, json.output.url],
    ]);
  });

  test('announce.yaml posts each approved release once, however often it runs', async () => {
    project.write('definitions/announce.yaml', readFileSync(new URL('examples/announce.yaml', import.meta.url)));
    project.write('config/announce.json', { repo: gitea.repo });
    const { runId } = (await project.pawl(['start', 'announce'])).json;
    const inbox = await eventually(
      async () => {
        const { json } = await project.pawl(['inbox']);
        return json.length === 2 && json;
      },
      { intervalMs: 200 },
    );
    const idOf = (release: string) => inbox.find(({ text }: any) => text.includes(release)).id;
    await project.pawl(['approve', idOf('v1.0')]);
    await project.pawl(['approve', idOf('v1.1'), '--text', 'Edited before approval.']);
    expect((await project.pawl(['wait', runId])).json).toMatchObject({ status: 'success' });
    expect((await project.pawl(['run', 'announce'])).json).toMatchObject({ status: 'success', output: [] });

    const announced = (await gitea.issues()).filter(({ title }) => title.startsWith('Released'));
    expect(announced.map(({ title, body }) => [title, body]).sort()).toEqual([
      ['Released: v1.0', 'Version v1.0 is out.'],
      ['Released: v1.1', 'Edited before approval.'],
    ]);
  });
});
