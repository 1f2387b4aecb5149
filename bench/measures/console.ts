import assert from 'node:assert/strict';
import type { Browser, Page } from 'playwright-core';
import { Pawl } from '../../src/client/index.ts';
import { launchViewer, startConsole } from '../../test/support/console.ts';
import type { Lab } from '../lab.ts';
import { alternate, type Figure, type Measure } from '../measure.ts';
import type { BenchProject } from '../project.ts';
import { projectWithRuns } from '../seed-runs.ts';

const FEW = { workflows: 5, runsEach: 10 };
const FEW_STEPS = 200;
const FEW_ITEMS = 100;

/** In Chromium, each load in a fresh profile with nothing cached, and timed by the page's own clock. */
export const consolePages: Measure = async (lab) => {
  const many = { workflows: lab.size(50, 6), runsEach: lab.size(100, 11) };
  const small = await projectWithRuns(lab, FEW.workflows, FEW.runsEach);
  const large = await projectWithRuns(lab, many.workflows, many.runsEach);
  await Promise.all([small.up(), large.up()]);
  const [smallUi, largeUi] = await Promise.all([startConsole(small), startConsole(large)]);
  const browser = lab.own(await launchViewer());

  const home =
    (url: string, { workflows, runsEach }: typeof FEW) =>
    () =>
      inNewPage(browser, url, async (page) => {
        const ms = await untilShown(page, `.workflows > :nth-child(${workflows}) .outcomes a`);
        assert.equal(await page.locator('.outcomes a').count(), workflows * Math.min(runsEach, 12));
        return ms;
      });
  const times = await alternate(lab.rounds(11, 3), { large: home(largeUi.url, many), small: home(smallUi.url, FEW) });

  const size = ({ workflows, runsEach }: typeof FEW) =>
    `with ${workflows} workflows and ${(workflows * runsEach).toLocaleString('en')} runs`;
  return [
    {
      what: `The console's home page ${size(many)}`,
      amount: times.large,
      against: size(FEW),
      againstAmount: times.small,
      target: 2,
    },
    ...(await longRun(lab, browser, small, smallUi.url)),
    await manyItems(lab, browser, small, smallUi.url),
  ];
};

/** Real runs, in which every second visit is to an item and every other to a step within it. */
async function longRun(lab: Lab, browser: Browser, project: BenchProject, url: string): Promise<Figure[]> {
  const manySteps = lab.size(10_000, 400);
  const body = [{ id: 'twice', set: { twice: '{{ number * 2 }}' } }];
  project.define({
    id: 'long',
    config: { numbers: [] },
    steps: [{ id: 'all', each: '{{ config.numbers }}', as: 'number', steps: body }],
  });

  async function sidesFor(steps: number) {
    const numbers = Array.from({ length: steps / 2 }, (_, index) => index);
    const { runId } = (await project.run('long', { numbers })).record;
    const address = `${url}#/run/${encodeURIComponent(runId)}`;
    const open = async (page: Page) => {
      await untilShown(page, '.node.good');
      return untilShown(page, '.timeline .fold');
    };
    const lastStep = async (page: Page) => {
      await open(page);
      await page.locator('.timeline .fold').click();
      await untilShown(page, '.timeline .pager');
      const start = await page.evaluate(() => performance.now());
      await page.getByLabel('Last page').click();
      await page
        .locator('.timeline li button', { hasText: `all[${numbers.length - 1}]` })
        .last()
        .click();
      return (await untilShown(page, '.sheet pre')) - start;
    };
    return { open: () => inNewPage(browser, address, open), lastStep: () => inNewPage(browser, address, lastStep) };
  }

  const [long, short] = [await sidesFor(manySteps), await sidesFor(FEW_STEPS)];
  const opening = await alternate(lab.rounds(5), { long: long.open, short: short.open });
  const paging = await alternate(lab.rounds(5, 1), { long: long.lastStep, short: short.lastStep });
  const [run, against] = [`a run of ${manySteps.toLocaleString('en')} steps`, `of ${FEW_STEPS} steps`];
  return [
    { what: `Opening ${run} in the console`, amount: opening.long, against, againstAmount: opening.short },
    {
      what: `Going to the value of the last step of ${run}`,
      amount: paging.long,
      against,
      againstAmount: paging.short,
    },
  ];
}

/** Dry runs, which note each item as a real run does and take a fraction of its time. */
async function manyItems(lab: Lab, browser: Browser, project: BenchProject, url: string): Promise<Figure> {
  const send = { http: { method: 'POST', url: 'http://127.0.0.1:9/', json: { text: 'Row {{ item }}' } } };
  project.define({ id: 'rows', steps: [{ id: 'rows', each: '{{ input }}', steps: [send] }] });
  const pawl = lab.own(new Pawl({ project: project.root, stateDir: project.stateDir }));
  async function sideFor(items: number) {
    const { runId } = await pawl.run('rows', { input: [...Array(items).keys()], dryRun: true });
    assert.equal((await pawl.items(runId, { limit: 0 })).counts['left out'], items);
    const address = `${url}#/run/${encodeURIComponent(runId)}`;
    return () => inNewPage(browser, address, (page) => untilShown(page, '.items tbody tr'));
  }
  const many = lab.size(10_000, 200);
  const times = await alternate(lab.rounds(5), { many: await sideFor(many), few: await sideFor(FEW_ITEMS) });
  const what = `The table of a run of ${many.toLocaleString('en')} items in the console`;
  return { what, amount: times.many, against: `of ${FEW_ITEMS} items`, againstAmount: times.few, target: 2 };
}

export async function inNewPage(browser: Browser, url: string, use: (page: Page) => Promise<number>): Promise<number> {
  const page = await browser.newPage();
  try {
    await page.goto(url, { waitUntil: 'commit' });
    return await use(page);
  } finally {
    await page.close();
  }
}

/** Milliseconds from the start of the navigation to the first frame that has a match. */
export async function untilShown(page: Page, selector: string): Promise<number> {
  const shown = await page.waitForFunction((css) => document.querySelector(css) && performance.now(), selector);
  return Number(await shown.jsonValue());
}
