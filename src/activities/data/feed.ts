import { type AtomFeed, DetectError, type JsonFeed, parseFeed, type RdfFeed, type RssFeed } from 'feedsmith';
import { htmlEscape, htmlText } from '../../plan/html.ts';
import { parseTime } from '../../plan/parse-time.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { ValueMap } from '../../protocol/value.ts';
import { strictJson } from './strict-json.ts';

/** An item as its format gives it. `title` and `text` are plain text. */
type Entry = Partial<Record<'id' | 'title' | 'url' | 'date' | 'text' | 'html' | 'author', string>>;

/** Reads RSS, Atom or JSON Feed. @param base The feed's own address. */
export function readFeed(text: string, base?: string) {
  const entries = entriesOf(text);
  const odd = entries.find(({ date }) => date && Number.isNaN(parseTime(date)));
  return {
    value: { items: entries.map((entry) => itemOf(entry, base)) },
    warnings: odd && [`The date "${odd.date}" cannot be read, so its item's "date" is null.`],
  };
}

function itemOf({ id, title = '', url, date = '', text, html, author }: Entry, base?: string): ValueMap {
  const link = url && !URL.canParse(url) && URL.canParse(url, base) ? new URL(url, base).href : url;
  return {
    id: id ?? link ?? (title || null),
    title,
    url: link ?? null,
    date: new Date(parseTime(date)).toJSON(),
    text: text ?? htmlText(html ?? ''),
    html: html ?? htmlEscape(text ?? ''),
    author: author ?? null,
  };
}

function entriesOf(text: string): Entry[] {
  const { format, feed } = parse(text);
  // The library would make a shorter list of it.
  if (format !== 'json' && !/<\/(\w+:)?(rss|feed|rdf)\s*>|<(\w+:)?feed\b[^<>]*\/>/i.test(text))
    throw new Error('the feed is cut short: its closing tag is missing.');
  if (format === 'json') return feed.items?.map((item) => ofJson(item, feed)) ?? [];
  if (format === 'atom') return feed.entries?.map((entry) => ofAtom(entry, feed)) ?? [];
  return feed.items?.map(ofRss) ?? [];
}

function parse(text: string) {
  // The library's own parser would round an id that is a long number.
  const source = text.trimStart().startsWith('{') ? strictJson(text) : text.replace(/\r\n?/g, '\n');
  try {
    return parseFeed(source);
  } catch (error) {
    if (error instanceof DetectError)
      throw new Error("it is not RSS, Atom or JSON Feed. If it is a web page, use the address of that page's feed.");
    throw new Error(`the feed is malformed: ${messageOf((error as Error).cause ?? error)}`, { cause: error });
  }
}

/** RSS does not say whether a title is HTML. Sites leave entities in it, while a `<` is as a rule meant as it is. */
const withoutEntities = (text?: string) =>
  text && htmlText(text.replaceAll('<', '&lt;').replace(/&(?!#?\w+;)/g, '&amp;'));

function ofRss(item: RssFeed.Item<string> & RdfFeed.Item<string>): Entry {
  const { guid, dc, authors: [author] = [] } = item;
  const isLink = guid?.isPermaLink !== false && /^https?:/.test(guid?.value ?? '');
  return {
    id: guid?.value ?? item.rdf?.about,
    title: withoutEntities(item.title),
    url: item.link ?? (isLink ? guid?.value : undefined),
    date: item.pubDate ?? dc?.dates?.[0] ?? item.atom?.published ?? item.atom?.updated,
    html: item.content?.encoded ?? item.description,
    author: withoutEntities(dc?.creators?.[0] ?? author?.name ?? author?.email),
  };
}

const isHtml = (text?: AtomFeed.Content) => text?.type?.includes('html');

function ofAtom(entry: AtomFeed.Entry<string>, feed: AtomFeed.Feed<string>): Entry {
  const body = entry.content?.value ? entry.content : entry.summary;
  const href = entry.links?.find(({ rel = 'alternate' }) => rel === 'alternate')?.href;
  const base = entry.xml?.base ?? feed.xml?.base;
  return {
    id: entry.id,
    title: isHtml(entry.title) ? htmlText(entry.title?.value ?? '') : entry.title?.value,
    url: href && base && URL.canParse(href, base) ? new URL(href, base).href : href,
    date: entry.published ?? entry.updated,
    [isHtml(body) ? 'html' : 'text']: body?.value,
    author: (entry.authors ?? feed.authors)?.[0]?.name,
  };
}

function ofJson(item: JsonFeed.Item<string>, feed: JsonFeed.Feed<string>): Entry {
  return {
    id: item.id,
    title: item.title,
    url: item.url ?? item.external_url,
    date: item.date_published ?? item.date_modified,
    text: item.content_text ?? (item.content_html ? undefined : item.summary),
    html: item.content_html,
    author: (item.authors ?? feed.authors)?.[0]?.name,
  };
}
