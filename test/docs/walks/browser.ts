import { afterAll, expect } from 'vitest';
import { startChrome, type TestChrome } from '../../support/chrome.ts';
import type { Walk } from '../page.ts';

let started: Promise<TestChrome> | undefined;
const sharedChrome = () => (started ??= startChrome());
afterAll(async () => (await started)?.close());

export const BROWSER_WALKS: Record<string, Walk> = {
  async 'README.md'(page) {
    const { site, pawl } = page;
    const { cdpPort, profile } = await sharedChrome();
    page.addTargets({ web: { cdpPort, profile } });
    const customers = { 17: 'Ada', 18: 'Grace' };
    const rows = Object.entries(customers).map(([id, name]) => `<tr><td class=number>${id}<td class=customer>${name}`);
    site.on('/overdue', { html: `<table>${rows.join('')}</table>` });
    const form = '<form method=post action=/remind><label>Message<input name=m></label><button>Send reminder';
    for (const id of Object.keys(customers)) site.on(`/invoices/${id}`, { html: form });
    site.on('POST /remind', { html: '<p>Reminder sent' });
    site.on('/sent', () => ({ html: sent().join('<hr>') }));
    const sent = () => site.received('POST /remind').map(({ body }) => new URLSearchParams(body).get('m'));

    await page.shElsewhere('pawl init');
    page.save('definitions/remind.yaml');
    expect((await pawl.definition('remind')).problems).toEqual([]);
    await page.sh('pawl setup-chrome');
    expect((await page.sh('--dry-run')).stderr).toContain('Dear Grace, invoice 18 is overdue.');
    const run = page.sh('pawl run remind');
    for (const item of await page.waiting('remind', 2)) await pawl.approve(item);
    await run;
    await page.run('remind');
    expect(sent().sort()).toEqual(['Dear Ada, invoice 17 is overdue.', 'Dear Grace, invoice 18 is overdue.']);
  },

  async 'docs/how-to/automate-a-website.md'(page) {
    const { site } = page;
    const { cdpPort, profile } = await sharedChrome();
    const shop = (html: string) => ({ html: `<a href="/me/ada" aria-hidden=true>Ada</a>${html}` });
    page.addTargets({ shop: { ...page.data('{"targets"').targets.shop, cdpPort, profile } });
    site.on('/login', { status: 302, headers: { location: '/orders' } });
    site.on('/orders', shop('<table><tr><td class=id>7<td><a href="/orders/7">Open</a></table>'));
    await page.sh('pawl setup-chrome');
    await page.sh('pawl login');

    page.save('id: orders', 'definitions/orders.yaml');
    expect((await page.run('orders')).rows).toEqual([{ id: '7', link: '/orders/7' }]);

    site.on('/notes/new', shop('<form method=post action=/notes><label>Note<input name=n></label><button>Save'));
    site.on('POST /notes', shop('<p class=saved>Saved'));
    site.on('/notes', () =>
      shop(
        site
          .received('POST /notes')
          .map(({ body }) => `<a href=/notes/1>${body}</a>`)
          .join(''),
      ),
    );
    const steps = [...page.data('login: true'), ...page.data('id: post')];
    const open = { open: `${site.url}/orders` };
    const config = { user: 'ada', text: 'Milk' };
    const receipt = await page.run({ platform: 'shop', config, steps: [{ browser: [open, steps[0]] }, steps[1]] });
    expect([receipt, site.received('POST /notes')]).toMatchObject([
      { url: `${site.url}/notes/1` },
      [{ body: 'n=Milk' }],
    ]);

    page.save('definitions/shop-login.yaml');
    expect((await page.pawl.definition('shop-login')).problems).toEqual([]);

    site.on('/new', shop('<button>Create issue</button><button>Cancel</button>'));
    const click = { click: { role: 'button', name: 'Create ticket' }, timeout: '1s' };
    const failing = await page.start({ platform: 'shop', steps: [{ browser: [{ open: `${site.url}/new` }, click] }] });
    const general = (text = '') => text.replace(/[\d.]+m?s\b/g, 'TIME').replace(/(Screenshot:).*\n?/, '$1');
    expect(general((await page.pawl.wait(failing.runId)).error)).toContain(general(page.take('Action 2')));
  },

  async 'docs/how-to/repair-a-workflow.md'(page) {
    const { site } = page;
    const { cdpPort, profile } = await sharedChrome();
    page.addTargets({ notes: { cdpPort, profile } });
    const form = (button: string) => ({
      html: `<form method=post action=/notes><label>Note<input name=n></label>${button}`,
    });
    site.on('POST /notes', {});
    site.on('/notes/new', form('<button id=save>Save'));
    page.save('definitions/note.yaml');
    await page.run('note');

    site.on('/notes/new', form('<button>Save'));
    const run = await page.start('note');
    const [item] = await page.waiting('note');
    expect(item.text).toBe(page.take('Action 3').trim());
    await page.pawl.approve(item);
    await page.outputOf(run);
    expect(site.received('POST /notes').length).toBe(2);
  },

  async 'docs/how-to/sync-files-or-watch-a-page.md'(page) {
    const { site } = page;
    const { cdpPort, profile } = await sharedChrome();
    page.addTargets({ web: { ...page.data('"web":').web, cdpPort, profile } });

    site.on('/invoices', { html: '<a download href="/jan">jan.csv</a>' });
    site.on('/jan', { body: 'rows' });
    site.on('POST /upload', {});
    await page.sh('config/sync-files.json');
    await page.sh('SYNC_FILES_TOKEN', { '…': 'for-uploads' });
    expect((await page.sh('pawl run sync-files')).json.output).toEqual({
      uploaded: ['jan.csv'],
      skipped: 0,
      failed: 0,
      unknown: 0,
      deferred: 0,
    });
    expect(site.received('POST /upload')[0]!.headers.authorization).toBe('Bearer for-uploads');

    site.on('/kettle', { html: '<p id=price>20 €' });
    await page.sh('config/watch-value.json');
    expect((await page.sh('pawl run watch-value')).json.output).toMatchObject({ value: '20 €', changed: false });
  },

  async 'docs/how-to/try-a-workflow-safely.md'(page) {
    const steps = [{ http: { url: '{{ config.site }}/api/daily_papers', saveTo: '{{ config.folder }}/list.json' } }];
    await page.run({ ...page.data('practice:'), steps }, { practice: true });
    expect(JSON.parse(page.project.read('papers/practice/list.json'))).not.toEqual([]);
  },

  async 'docs/reference/practice-sites.md'(page) {
    const { practiceSites } = await page.start({ practice: {}, steps: [{ set: {} }] }, { practice: true });
    const { stdout } = await page.sh('curl', { 'http://127.0.0.1:PORT': new URL(practiceSites!).origin });
    expect(JSON.parse(stdout)).toMatchObject({ sends: ['store-and-hang'], delayMs: 200 });
  },

  async 'docs/how-to/post-on-x-and-linkedin.md'(page) {
    const { pawl, project } = page;
    const { hfDate } = await page.run('hf-daily-papers', { practice: true, config: { maxPapers: 1 } });
    const saved = JSON.parse(project.read(`workflows/.tmp/practice/hf-${hfDate}/papers.json`));
    const keys = (file: any) => [file, file.papers[0]].map((part) => Object.keys(part).sort());
    expect(keys(saved)).toEqual(keys(page.data('"totalPapers"')));

    const defaults = (await pawl.definition('x-site')).config as any;
    page.save('"selectors"', 'config/x-site.json');
    const { config, problems } = (await pawl.definition('x-site')) as any;
    expect([problems, config.rates.posts.max]).toEqual([[], 5]);
    expect(Object.keys(config.selectors)).toEqual(Object.keys(defaults.selectors));

    // An item of that store and key, whose effect is unknown.
    page.site.on('POST /', { status: 500 });
    const post = { id: 'post', http: { url: page.site.url, method: 'POST' }, once: true };
    const dedup = { store: 'posted-papers', key: '{{ item }}' };
    await pawl.wait((await page.start({ steps: [{ each: ['0000.00001'], dedup, steps: [post] }] })).runId);
    await page.sh('pawl resolve');
    expect(await pawl.ledger.list('posted-papers')).toContainEqual(
      expect.objectContaining({ state: 'done', receipt: { url: 'https://x.com/you/status/1' } }),
    );
  },
};
