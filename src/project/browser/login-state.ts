import { isIP } from 'node:net';
import type { Page } from 'playwright-core';
import type { Login } from '../browser-targets.ts';
import { locateNow } from './locate.ts';
import { matchesUrl } from './url-glob.ts';

export function isLoggedOutUrl(login: Login, url: string): boolean {
  return login.loggedOut?.some((glob) => matchesUrl(glob, url)) ?? false;
}

/** Whether the page shows a login right now. */
export async function showsLogin(page: Page, login: Login): Promise<boolean> {
  if (isLoggedOutUrl(login, page.url())) return false;
  return !login.loggedIn || (await locateNow(page, login.loggedIn, { visible: true })) !== undefined;
}

/** A login at `accounts.example.com` covers `example.com` and its subdomains. Other sites cannot show `loggedIn`. */
export function isOnSite(login: Login, url: string): boolean {
  if (!URL.canParse(url)) return false;
  const [home, visited] = [new URL(login.url), new URL(url)];
  const labels = home.hostname.split('.');
  if (isIP(home.hostname) || labels.length === 1) return visited.host === home.host;
  const site = labels.slice(labels.length > 2 ? 1 : 0).join('.');
  return `.${visited.hostname}`.endsWith(`.${site}`);
}
