import type { Page } from 'playwright-core';
import { launchViewer, startConsole } from '../../test/support/console.ts';
import { alternate, type Measure } from '../measure.ts';
import type { BenchProject } from '../project.ts';
import { oldKey, projectWithKeys } from '../seed-ledger.ts';
import { inNewPage, untilShown } from './console.ts';

const FEW = 100;
const FULL_PAGE = '.ledger > li:nth-child(50)';

/** Timed as the other pages are. A console that has just started has no copy of the keys, so that is timed apart. */
export const consoleLedger: Measure = async (lab) => {
  const many = lab.size(10_000, 150);
  const projects = { small: await projectWithKeys(lab, FEW), large: await projectWithKeys(lab, many) };
  await Promise.all([projects.small.up(), projects.large.up()]);
  const browser = lab.own(await launchViewer());
  const visit = (url: string, use: (page: Page) => Promise<number>) => inNewPage(browser, `${url}#/ledger`, use);

  const firstPage = (page: Page) => untilShown(page, FULL_PAGE);
  const untilWhole = (page: Page) => page.getByText(/^[\d,]+ items$/).waitFor();
  let serial = 0;
  async function search(page: Page) {
    await untilWhole(page);
    // These are the oldest keys, and none of them is on the first page.
    const key = oldKey(serial++ % 20);
    const start = await page.evaluate(() => performance.now());
    await page.getByLabel('Search items').fill(key);
    return (await untilShown(page, `.ledger > li:first-child[aria-label="${key}"]`)) - start;
  }
  const wholeLedger = (page: Page) => untilWhole(page).then(() => page.evaluate(() => performance.now()));

  async function afresh(project: BenchProject, use: (page: Page) => Promise<number>) {
    const { url, command } = await startConsole(project);
    const ms = await visit(url, async (page) => {
      const ms = await use(page);
      await untilWhole(page);
      return ms;
    });
    command.child.kill();
    await command.done;
    return ms;
  }
  const cold = (use: (page: Page) => Promise<number>, rounds: number) =>
    alternate(lab.rounds(rounds, 1), {
      large: () => afresh(projects.large, use),
      small: () => afresh(projects.small, use),
    });
  const [coldPage, coldWhole] = [await cold(firstPage, 5), await cold(wholeLedger, 3)];

  const [largeUi, smallUi] = await Promise.all([startConsole(projects.large), startConsole(projects.small)]);
  const warm = (use: (page: Page) => Promise<number>) =>
    alternate(lab.rounds(11), { large: () => visit(largeUi.url, use), small: () => visit(smallUi.url, use) });
  const searching = await warm(search);
  const opening = await warm(firstPage);

  const figure = (what: string, { large, small }: typeof opening, target?: number) => ({
    what: `${what} with ${many.toLocaleString('en')} keys`,
    amount: large,
    against: `with ${FEW} keys`,
    againstAmount: small,
    target,
  });
  return [
    figure("The ledger's first page", opening, 2),
    figure('A search in it', searching, 2),
    figure('The first page of a console that has just started', coldPage, 2),
    figure('Until that console can search all items', coldWhole),
  ];
};
