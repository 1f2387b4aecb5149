import type { Page } from 'playwright-core';
import type { Login } from './browser-targets.ts';
import { locateNow } from './locate.ts';
import { isSameSite } from './same-site.ts';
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
export const isOnSite = (login: Login, url: string) => isSameSite(login.url, url);
