import assert from 'node:assert/strict';
import { chromium, type Page } from 'playwright-core';
import { startChrome } from '../../test/support/chrome.ts';
import { startDokuWiki } from '../../test/support/dokuwiki.ts';
import { startGitea } from '../../test/support/gitea.ts';
import { onDokuWiki, onGitea, onWordPress, type Posting, postRows, targetFor } from '../../test/support/real-sites.ts';
import { startSite } from '../../test/support/site.ts';
import { startWordPress } from '../../test/support/wordpress.ts';
import type { Lab } from '../lab.ts';
import { alternate, type Figure, type Measure, timed } from '../measure.ts';
import { releasedPawl, VersionProject } from '../released.ts';

type Row = { id: string; title: string; body: string };

interface RealSite {
  password: string;
  posting: Posting;
  /** The same clicks in Playwright alone, up to the site's answer. */
  bare(page: Page, row: Row): Promise<unknown>;
}

const SITES: Record<string, (lab: Lab) => Promise<RealSite>> = {
  async WordPress(lab) {
    const site = lab.own(await startWordPress());
    const posting = onWordPress(site);
    // The welcome guide comes only once, and the bare script does not look for it.
    const actions = posting.actions.filter((action) => !('optional' in action));
    await site.closeWelcomeGuide();
    async function bare(page: Page, { title, body }: Row) {
      await page.goto(`${site.url}/wp-admin/post-new.php`);
      await page.getByRole('textbox', { name: 'Add title' }).fill(title);
      await page.getByLabel('Add default block').click();
      await page.keyboard.insertText(body);
      await page.getByRole('button', { name: 'Publish', exact: true }).click();
      await page.locator('.editor-post-publish-panel .editor-post-publish-button').click();
      await page.locator('.post-publish-panel__postpublish-header').waitFor();
    }
    return { password: site.password, posting: { ...posting, actions }, bare };
  },
  async Gitea(lab) {
    const gitea = lab.own(await startGitea());
    async function bare(page: Page, { title, body }: Row) {
      await page.goto(`${gitea.repo}/issues/new`);
      await page.locator('#issue_title').fill(title);
      await page.locator('textarea[name=content]').fill(body);
      await page.getByRole('button', { name: 'Create Issue' }).click();
      await page.waitForURL(/issues\/\d+$/, { waitUntil: 'commit' });
    }
    return { password: gitea.password, posting: onGitea(gitea), bare };
  },
  async DokuWiki(lab) {
    const wiki = lab.own(await startDokuWiki());
    async function bare(page: Page, { id, title, body }: Row) {
      await page.goto(`${wiki.url}/doku.php?id=${id}&do=edit`);
      await page.locator('#wiki__text').fill(`====== ${title} ======\n${body}`);
      await page.locator('#edit__summary').fill(title);
      await page.getByRole('button', { name: 'Save' }).click();
    }
    return { password: wiki.password, posting: onDokuWiki(wiki), bare };
  },
};

/** Rows that are posted with `dedup`, `once` and a proof, against a Playwright script with no safety, in one Chromium. */
export const proof: Measure = async (lab) => {
  const figures: Figure[] = [];
  for (const [name, start] of Object.entries(SITES)) {
    figures.push(await postingOn(name, await start(lab), lab));
    await lab.close();
  }
  return figures;
};

async function postingOn(name: string, { password, posting, bare }: RealSite, lab: Lab): Promise<Figure> {
  const chrome = lab.own(await startChrome());
  const project = lab.project();
  const { definition, target } = targetFor('site', posting, chrome);
  project.write('.env', `SITE_PASSWORD=${password}\n`);
  project.write('config/browser-targets.json', { targets: { site: target } });
  project.define(definition);
  project.define(postRows('post', 'site', posting));
  let made = 0;
  const newRows = (length: number) =>
    Array.from(
      { length },
      (): Row => ({ id: `row${++made}`, title: `Title ${made}`, body: `The body of row ${made}.` }),
    );

  const byPawl = (count: number) => timed(() => project.run('post', { rows: newRows(count) }));
  // Playwright would attach to pawl's tab as well, so it is connected only for its own turn, and outside its time.
  async function byScript(count: number) {
    const browser = await chromium.connectOverCDP(`http://127.0.0.1:${chrome.cdpPort}`);
    const [profile] = browser.contexts();
    assert(profile);
    const page = await profile.newPage();
    const ms = await timed(async () => {
      for (const row of newRows(count)) await bare(page, row);
    });
    // Closing a page in the middle of a navigation can hang.
    await page.waitForLoadState('load');
    await page.close();
    await browser.close();
    return ms;
  }
  await byPawl(2);
  await byScript(2);
  const count = lab.size(20, 2);
  const times = await alternate(
    { warmUp: 0, rounds: lab.size(2, 1) },
    { pawl: () => byPawl(count), script: () => byScript(count) },
  );
  const titles = await posting.titles();
  assert.deepEqual([titles.length, new Set(titles).size], [made, made]);
  const what = `${count} rows posted to ${name} with a proof`;
  return { what, amount: times.pawl, against: 'a bare Playwright script', againstAmount: times.script, target: 2 };
}

/** From a lost answer to the next step, on a site that shows a post at once. The older version has a check. */
export const doubt: Measure = async (lab) => {
  const posts: string[] = [];
  let [lostAt, wentOnAt] = [0, 0];
  const site = lab.own(
    await startSite({
      'POST /posts': ({ json }) => {
        posts.push(json.text);
        lostAt = performance.now();
        return { status: 504 };
      },
      'GET /posts': () => ({ json: posts }),
      '/next': () => {
        wentOnAt = performance.now();
        return {};
      },
    }),
  );
  const url = `${site.url}/posts`;
  const check = { steps: [{ id: 'all', http: { url } }], found: '{{ run.id in steps.all.json }}' };
  const side = async (project: VersionProject, once: object) => {
    project.define({
      id: 'post',
      steps: [{ http: { url, json: { text: '{{ run.id }}' } }, once }, { http: { url: `${site.url}/next` } }],
    });
    const run = await project.runner(lab);
    return () => run('post').then(() => wentOnAt - lostAt);
  };
  const times = await alternate(lab.rounds(3, 1), {
    before: await side(lab.own(new VersionProject(releasedPawl())), { check }),
    now: await side(lab.own(new VersionProject()), { proof: url }),
  });
  assert.equal(posts.length, new Set(posts).size);
  return [
    {
      what: 'Settling a doubt by a proof',
      amount: times.now,
      against: 'pawl 0.1.0, by a check',
      againstAmount: times.before,
      target: 0.2,
    },
  ];
};
