import { selectAll, selectOne } from 'css-select';
import { type AnyNode, type Element, hasChildren, isTag, isText } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';
import { type Word, wordsOf } from '../../plan/words.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { jsonOrNull } from '../value-text.ts';

/** What a look has brought back. `url` is where it ended, after any redirects. */
export interface Page {
  url: string;
  type: string;
  text: string;
}

/** A page as the site sent it, and as it was once its scripts had run, if they were run. */
export interface LoadedPage {
  status: number;
  served: Page;
  rendered?: Page;
}

/** A word, and the post or row that it is in as far as a link tells. */
export interface ShownWord extends Word {
  link?: string;
  /** It begins an element or a field. */
  isFirst: boolean;
}

type Passage = { text: string; link?: string };

/** A field may still hold what was typed, and a clock changes though nothing has happened. */
const UNREAD = new Set(['head', 'title', 'script', 'style', 'noscript', 'textarea', 'select', 'time', 'relative-time']);
const INSIDE_WORDS = new Set(['b', 'i', 'u', 's', 'em', 'strong', 'mark', 'code', 'sub', 'sup', 'wbr']);
const PERMALINK = 'a[rel~=bookmark], :is(h1, h2, h3, h4) a[href], a[href]:has(time, relative-time)';
const LINK_KEYS = ['html_url', 'web_url', 'link', 'permalink', 'url', 'href'];

export const isHtml = ({ type, text }: Page) => /html/.test(type) || /^\s*<(!doctype )?html/i.test(text);

/** The words of a web page, a feed, JSON or plain text, in order. */
export function shownWords(page: Page, within?: string): ShownWord[] {
  return passagesOf(page, within).flatMap(({ text, link }) => {
    const url = link && URL.canParse(link, page.url) ? new URL(link, page.url).href : undefined;
    return wordsOf(text).map((word, index) => ({ ...word, link: url, isFirst: index === 0 }));
  });
}

function passagesOf(page: Page, within: string | undefined): Passage[] {
  const json = jsonOrNull(page.text);
  const isXml = /xml/.test(page.type) && !isHtml(page);
  if (typeof json === 'object' && json !== null) return inJson(json);
  if (!isXml && !isHtml(page)) return [{ text: page.text }];
  const document = parseDocument(page.text, { xmlMode: isXml });
  const parts: AnyNode[] = within ? selectAll<AnyNode, Element>(within, document, { xmlMode: isXml }) : [document];
  return parts.flatMap((part) => (isXml ? inFeed(part) : inHtml(part)));
}

function inJson(value: Value, outerLink?: string): Passage[] {
  if (Array.isArray(value)) return value.flatMap((item) => inJson(item, outerLink));
  if (!isMap(value)) return value === null ? [] : [{ text: String(value), link: outerLink }];
  const own = LINK_KEYS.map((key) => value[key]).find((link) => typeof link === 'string' && /^(https?:)?\//.test(link));
  return Object.values(value).flatMap((item) => inJson(item, typeof own === 'string' ? own : outerLink));
}

function inFeed(node: AnyNode, outerLink?: string): Passage[] {
  if (isText(node)) return [{ text: node.data, link: outerLink }];
  if (!hasChildren(node)) return [];
  const isEntry = isTag(node) && ['item', 'entry'].includes(node.name);
  const own = isEntry && selectOne('link:not([rel]), link[rel=alternate]', node, { xmlMode: true });
  const link = own ? (own.attribs.href ?? DomUtils.textContent(own).trim()) : outerLink;
  return node.children.flatMap((child) => inFeed(child, link));
}

function inHtml(root: AnyNode): Passage[] {
  const passages: Passage[] = [];
  let open: Passage | undefined;
  const visit = (node: AnyNode, outerLink?: string): void => {
    if (isText(node)) {
      open ??= { text: '', link: outerLink };
      if (passages.at(-1) !== open) passages.push(open);
      open.text += node.data;
    }
    if (!hasChildren(node) || (isTag(node) && isUnread(node))) return;
    const partsWords = !isTag(node) || !INSIDE_WORDS.has(node.name);
    const link = (isTag(node) && linkOf(node)) || outerLink;
    if (partsWords) open = undefined;
    for (const child of node.children) visit(child, link);
    if (partsWords) open = undefined;
  };
  visit(root);
  return passages;
}

function isUnread({ name, attribs }: Element): boolean {
  const isEditor = attribs.role === 'textbox' || (attribs.contenteditable ?? 'false') !== 'false';
  return UNREAD.has(name) || isEditor || (name === 'template' && attribs.shadowrootmode === undefined);
}

function linkOf(element: Element): string | undefined {
  const anchor =
    element.name === 'a' ? element : ['article', 'li', 'tr'].includes(element.name) && selectOne(PERMALINK, element);
  const href = anchor ? anchor.attribs.href : undefined;
  return href?.startsWith('javascript:') ? undefined : href;
}
