import type { Page } from 'playwright-core';
import { getDomain } from 'tldts';
import type { Login } from './browser-targets.ts';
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
export const isOnSite = (login: Login, url: string) => isSameSite(login.url, url);

/** Compares by the public suffix list, so `a.co.uk` and `b.co.uk` are two sites, as are two pages of `github.io`. */
export function isSameSite(one: string, other: string): boolean {
  const siteOf = (url: string) => getDomain(url, { allowPrivateDomains: true }) ?? new URL(url).host;
  return URL.canParse(one) && URL.canParse(other) && siteOf(one) === siteOf(other);
}
