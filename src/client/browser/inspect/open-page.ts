import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import type { BrowserTarget } from '../../../project/chrome/browser-targets.ts';
import { isOnSite, showsLogin } from '../../../project/chrome/login-state.ts';
import { messageOf, PawlError } from '../../../protocol/errors.ts';

const OPEN_TIMEOUT_MS = 30_000;
/** No event says that a page's scripts have drawn it, and some pages never come to rest. */
const REST = { networkMs: 3000, stillMs: 400, looks: 10 };

/** Only a web page: a file or a `chrome:` page would give away what is on this machine. */
export function checkAddress(url: string): void {
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return;
  const example = /^[\w.-]+(:\d+)?(\/\S*)?$/.test(url) ? `https://${url}` : 'https://example.com/news';
  throw new PawlError('usage', `${JSON.stringify(url)} is no web address. Give one such as ${example}.`);
}

/** Loads the page and lets it come to rest. Yields the signs that it is not the page that was meant. */
export async function openPage(page: Page, url: string, { login, platform }: BrowserTarget): Promise<string[]> {
  const response = await page.goto(url, { waitUntil: 'domcontentloaded', timeout: OPEN_TIMEOUT_MS }).catch((cause) => {
    const why =
      /net::\w+/.exec(messageOf(cause))?.[0] ??
      messageOf(cause)
        .split('\n')[0]
        ?.replace(/^page\.goto: |\.$/g, '');
    throw new PawlError('environment', `Could not open the page: ${why}. Check the address, and that the site is up.`);
  });
  await page.waitForLoadState('networkidle', { timeout: REST.networkMs }).catch(() => {});
  for (let look = 0, before = -1; look < REST.looks; look++) {
    const size = await page
      .locator('*')
      .count()
      .catch(() => -1);
    if (size > 0 && size === before) break;
    before = size;
    await sleep(REST.stillMs);
  }

  const warnings = [];
  if (response && response.status() >= 400) warnings.push(`The site answered with HTTP ${response.status()}.`);
  if (login && isOnSite(login, url) && !(await showsLogin(page, login)))
    warnings.push(`"${platform}" is logged out. For the page as a run sees it, first run \`pawl login ${platform}\`.`);
  return warnings;
}
