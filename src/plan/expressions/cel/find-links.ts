import { TOP_LEVEL_DOMAINS } from './top-level-domains.ts';

/** From `start` up to, but not including, `end`. */
export type Span = [start: number, end: number];

const MAX_LINK_LENGTH = 4096;

/** Hosts are bounded as DNS bounds them, which also keeps the search linear. */
function buildPatterns() {
  const latin =
    'a-z0-9\\xc0-\\xd6\\xd8-\\xf6\\xf8-\\u024f\\u0253\\u0254\\u0256\\u0257\\u0259\\u025b\\u0263\\u0268\\u026f' +
    '\\u0272\\u0289\\u028b\\u02bb\\u0300-\\u036f\\u1e00-\\u1eff';
  const invisible = '\\s\\x85\\u180e\\ufffe\\uffff\\u202a-\\u202e\\u061c\\u200e\\u200f\\u2066-\\u2069';
  const excluded = `${invisible}!#-,./:-@[-^{-~`;
  const edge = `[^${excluded}_-]`;
  const label = (banned: string) => `${edge}(?:[^${excluded}${banned}]{0,61}${edge})?\\.`;
  const domains = TOP_LEVEL_DOMAINS.trim().split(/\s/).reverse().join('|');
  const ending = `(?:(?:${domains})(?![0-9a-z@+-])|xn--[-0-9a-z]+)`;
  const host = `(?:${label('')}){0,16}${label('_')}${ending}`;

  const letters = `${latin}\\u0400-\\u04ff`;
  const plain = `[${letters}!*';:=+,.$/%#[\\]\\u2013_~@|&-]`;
  const bracketed = `\\((?:${plain}+|${plain}*\\(${plain}+\\)${plain}*)\\)`;
  const path = `/(?:(?:${plain}|${bracketed})*(?:[${letters}+=_#/-]|${bracketed}))?`;
  const query = `\\?[\\w!?*'@();:&=+$/%#[\\].,~|-]*[\\w&=#/-]`;
  return {
    link: new RegExp(
      `([^a-z0-9@＠$#＃\\ufffe\\ufeff\\uffff]|^)(https?://)?(${host})(?::\\d+)?(${path})?(?:${query})?`,
      'gi',
    ),
    latinHost: new RegExp(`(?:[${latin}-]+\\.)+${ending}`, 'gi'),
    shortLink: new RegExp(`^https?://t\\.co/[a-z0-9]+(?:${query})?`, 'i'),
  };
}

let patterns: ReturnType<typeof buildPatterns> | undefined;

/** The parts of a text that X turns into links, in order. */
export function findLinks(text: string): Span[] {
  if (!text.includes('.')) return [];
  patterns ??= buildPatterns();
  const links: Span[] = [];
  for (const match of text.matchAll(patterns.link)) {
    const [whole, before = '', scheme, host = '', path] = match;
    const link = whole.slice(before.length);
    const start = match.index + before.length;
    if (link.length > MAX_LINK_LENGTH) continue;
    if (scheme) {
      links.push([start, start + (patterns.shortLink.exec(link)?.[0] ?? link).length]);
    } else if (!/[-_./]/.test(before)) {
      // Without a scheme only Latin hosts count, as other scripts run into a link without a space.
      const hosts = Array.from(host.matchAll(patterns.latinHost), (part): Span => {
        return [start + part.index, start + part.index + part[0].length];
      });
      const last = hosts.at(-1);
      if (last && path) last[1] = start + link.length;
      links.push(...hosts);
    }
  }
  return links;
}
