import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { startDokuWiki } from './support/dokuwiki.ts';
import { eventually } from './support/eventually.ts';
import { type Front, startFront, type Write } from './support/front.ts';
import { startGitea, withoutGitea } from './support/gitea.ts';
import { startNodeRed, startTiddlyWiki } from './support/npm-apps.ts';
import { withoutPhpSites } from './support/php.ts';
import { TestProject } from './support/project.ts';
import { type Person, record, runUnedited } from './support/recording.ts';
import { startWordPress } from './support/wordpress.ts';

const ROWS = [
  { page: 'apples', title: 'Apples, ripe', body: 'They fell early.\n\nWe made cider.' },
  { page: 'pears', title: 'Pears by the wall', body: 'Nobody has picked them.\n\nTwo are left.' },
  { page: 'plums', title: 'Plums for Zoë', body: 'She wants jam.' },
  { page: 'figs', title: 'Figs {{ run.id }} ${HOME}', body: 'Their name is only text.' },
  { page: 'quinces', title: 'Quinces at last', body: 'Hard as wood.' },
];
const [, BY_HAND] = ROWS as [unknown, (typeof ROWS)[number]];

// Each test starts an application, and loads its editor five times.
vi.setConfig({ testTimeout: 400_000 });
afterAll(() => vi.resetConfig());

const project = new TestProject();
let chrome: TestChrome;
beforeAll(async () => {
  [chrome] = await Promise.all([startChrome(['--window-size=1280,900']), project.up()]);
  project.write('config/browser-targets.json', {
    targets: { web: { cdpPort: chrome.cdpPort, profile: chrome.profile } },
  });
  const lines = ROWS.map((row) => Object.values(row).map((cell) => `"${cell}"`));
  project.write('fruit.csv', ['page,title,body', ...lines].join('\r\n'));
});
afterAll(() => Promise.all([project.close(), chrome?.close()]));

/** Records one row, and runs the file twice, with the worker killed as the site stores the third row. */
async function doOneRow(
  id: string,
  url: string,
  site: { front: Front; isSave(write: Write): boolean },
  task: (person: Person) => Promise<unknown>,
) {
  const recorded = await record(project, chrome, [id, url, '--each', 'fruit.csv'], task);
  expect(recorded.code, recorded.stderr).toBe(0);
  expect(recorded.text).not.toMatch(/Pears|picked|nth=|\.\.\./);
  site.front.onNext(
    (write) => site.isSave(write) && write.body.includes('Plums'),
    (write) => write.store().then(() => project.kill('worker')),
  );
  const first = await runUnedited(project, recorded);
  expect(first.output.map(({ status }) => status)).toEqual(['done', 'duplicate', 'done', 'done', 'done']);
  expect(site.front.pending()).toBe(0);
  return recorded;
}

const byTitle = (rows: { title?: string; body?: string }[]) => rows.map(({ title, body }) => [title, body]).toSorted();

test.skipIf(withoutGitea)('on Gitea, one row by hand makes an issue of each', async () => {
  const gitea = await startGitea();
  onTestFinished(gitea.close);
  project.write('.env', `GITEA_PASSWORD=${gitea.password}\n`);
  const site = { front: gitea.front, isSave: ({ url }) => url.endsWith('/issues/new') };
  await doOneRow('gitea', `${gitea.repo}/issues/new`, site, async ({ page, type }) => {
    await type(page.getByLabel('Username or Email Address'), gitea.user);
    await type(page.getByLabel('Password'), `${gitea.password}\n`);
    await type(page.getByPlaceholder('Title'), BY_HAND.title);
    await type(page.getByPlaceholder('Leave a comment'), BY_HAND.body);
    await page.getByRole('button', { name: 'Create Issue' }).click();
    await page.waitForURL(/issues\/1/);
  });
  const issues = (await gitea.issues()).map(({ title, body }) => ({ title, body: body.replaceAll('\r', '') }));
  expect(byTitle(issues)).toEqual(byTitle(ROWS));
});

test.skipIf(withoutPhpSites)('on WordPress, one row by hand makes a post of each', async () => {
  const blog = await startWordPress();
  onTestFinished(blog.close);
  project.write('.env', `WORDPRESS_PASSWORD=${blog.password}\n`);
  const site = { front: blog.front, isSave: ({ body }) => body.includes('"status":"publish"') };
  await doOneRow('wordpress', `${blog.url}/wp-admin/post-new.php`, site, async ({ page, type }) => {
    // The page moves the focus here a moment after it has loaded.
    await page.locator('#user_login:focus').waitFor();
    await page.waitForTimeout(300);
    await type(page.getByLabel('Username or Email Address'), blog.user);
    await type(page.getByLabel('Password', { exact: true }), blog.password);
    await page.getByRole('button', { name: 'Log In' }).click();
    await page.getByRole('button', { name: 'Close dialog' }).click();
    await type(page.getByRole('textbox', { name: 'Add title' }), BY_HAND.title);
    await type(page.getByLabel('Add default block'), BY_HAND.body.replace('\n\n', '\n'));
    await page.getByRole('button', { name: 'Publish', exact: true }).click();
    await page.locator('.editor-post-publish-panel .editor-post-publish-button').click();
    await page.getByText('is now live').waitFor();
  });
  const paragraphs = (html: string) => [...html.matchAll(/<p>(.*)<\/p>/g)].map(([, text]) => text).join('\n\n');
  const posts = (await blog.posts()).map(({ title, content }) => ({ title, body: paragraphs(content) }));
  expect(byTitle(posts)).toEqual(byTitle(ROWS));
});

test.skipIf(withoutPhpSites)(
  'on DokuWiki, one row by hand makes a page of each, at the address that its cell gives',
  async () => {
    const wiki = await startDokuWiki();
    onTestFinished(wiki.close);
    project.write('.env', `DOKUWIKI_PASSWORD=${wiki.password}\n`);
    const site = { front: wiki.front, isSave: ({ body }) => body.includes('do%5Bsave%5D') };
    await doOneRow('dokuwiki', `${wiki.url}/doku.php?do=login`, site, async ({ page, type }) => {
      await type(page.getByLabel('Username'), wiki.user);
      await type(page.getByLabel('Password'), wiki.password);
      await page.getByRole('button', { name: 'Log In' }).click();
      await page.getByText('Logged in as').waitFor();
      await page.goto(`${wiki.url}/doku.php?id=${BY_HAND.page}`);
      await page.getByRole('link', { name: 'Create this page' }).click();
      await type(page.locator('#wiki__text'), `====== ${BY_HAND.title} ======\n${BY_HAND.body}`);
      await page.getByRole('button', { name: 'Preview' }).click();
      await page.getByText('This is a preview').waitFor();
      await page.getByRole('button', { name: 'Save' }).click();
      await page.getByRole('link', { name: 'Edit this page' }).waitFor();
    });
    expect(wiki.pageIds().toSorted()).toEqual(ROWS.map(({ page }) => page).toSorted());
    for (const { page, title, body } of ROWS) expect(wiki.page(page).trim()).toBe(`====== ${title} ======\n${body}`);
  },
);

test('on TiddlyWiki, which edits in a frame and saves late, one row by hand makes a tiddler of each', async () => {
  const wiki = await startTiddlyWiki();
  const front = await startFront(wiki.port);
  onTestFinished(() => Promise.all([wiki.close(), front.close()]));
  await doOneRow(
    'tiddlywiki',
    front.url,
    { front, isSave: ({ url }) => url.includes('/tiddlers/Plums') },
    async ({ page, type }) => {
      await page.getByRole('button', { name: 'new tiddler' }).click();
      await page.locator('input.tc-titlebar').click({ clickCount: 3 });
      await page.keyboard.type(BY_HAND.title);
      await type(page.frameLocator('iframe.tc-edit-texteditor').locator('textarea'), BY_HAND.body);
      await page.getByTitle('Confirm changes to this tiddler').click();
      await eventually(async () => (await wiki.tiddlers()).length === 1);
    },
  );
  expect(byTitle((await wiki.tiddlers()).map(({ title, text }) => ({ title, body: text })))).toEqual(byTitle(ROWS));
});

test('on Node-RED, one row by hand deploys a flow for each', async () => {
  const red = await startNodeRed();
  const front = await startFront(red.port);
  onTestFinished(() => Promise.all([red.close(), front.close()]));
  const site = { front, isSave: ({ url }) => url.startsWith('/flows') };
  await doOneRow('node-red', front.url, site, async ({ page }) => {
    await page.locator('#red-ui-loading-progress').waitFor({ state: 'hidden' });
    await page.locator('.red-ui-tabs-add a').first().click();
    await page.locator('#red-ui-workspace-tabs li.active').dblclick();
    await page.locator('#node-input-name').click({ clickCount: 3 });
    await page.keyboard.type(BY_HAND.title);
    await page.getByRole('button', { name: 'Done' }).click();
    await page.locator('#red-ui-header-button-deploy').click();
    await page.getByText('Successfully deployed').waitFor();
  });
  const labels = (await red.flows()).map(({ label }) => label).filter((label) => label !== 'Flow 1');
  expect(labels.toSorted()).toEqual(ROWS.map(({ title }) => title).toSorted());
});
