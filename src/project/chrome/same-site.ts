import { getDomain } from 'tldts';

/** Compares by the public suffix list, so `a.co.uk` and `b.co.uk` are two sites, as are two pages of `github.io`. */
export function isSameSite(one: string, other: string): boolean {
  const siteOf = (url: string) => getDomain(url, { allowPrivateDomains: true }) ?? new URL(url).host;
  return URL.canParse(one) && URL.canParse(other) && siteOf(one) === siteOf(other);
}
