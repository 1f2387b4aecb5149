import { element } from '../../dom.ts';
import type { ShownPost } from '../page-data.ts';
import { labels, settings, testId } from './settings.ts';

const ROW_HEIGHT = 260;

/** A virtualised list: only the posts in the window are in the DOM. */
export function timeline(): { list: HTMLElement; load(): Promise<void> } {
  const list = element('section', { class: 'timeline' });
  let rows: HTMLElement[] = [];

  function showVisibleRows() {
    const { top } = list.getBoundingClientRect();
    const first = Math.max(0, Math.floor(-top / ROW_HEIGHT));
    const visible = rows.slice(first, Math.max(1, Math.ceil((innerHeight - top) / ROW_HEIGHT)));
    if (visible.length > 0) list.replaceChildren(...visible);
  }

  async function load() {
    const response = await fetch(settings.timeline);
    if (response.redirected) return location.assign(response.url);
    const posts: ShownPost[] = response.ok ? await response.json() : [];
    rows = posts.map((post, index) =>
      element('div', { class: 'row', style: `top: ${index * ROW_HEIGHT}px; height: ${ROW_HEIGHT}px` }, postCard(post)),
    );
    list.style.height = `${rows.length * ROW_HEIGHT}px`;
    if (!response.ok) list.replaceChildren(element('p', {}, labels.failed));
    else if (rows.length === 0) list.replaceChildren(element('p', testId('emptyState'), labels.empty));
    else showVisibleRows();
  }

  addEventListener('scroll', showVisibleRows);
  addEventListener('resize', showVisibleRows);
  return { list, load };
}

const SHOWN_LINK_LENGTH = 22;

/** Of its links to the post, only the timestamp is the permalink. */
function postCard({ id, handle, text, at, imageUrl, replies }: ShownPost): HTMLElement {
  const permalink = `/${handle}/status/${id}`;
  return element(
    'article',
    { class: 'card', ...testId('tweet') },
    imageUrl &&
      element('a', { href: `${permalink}/photo/1` }, element('img', { class: 'photo', src: imageUrl, alt: 'Image' })),
    element('a', { class: 'views', href: `${permalink}/analytics` }, '12 views'),
    element('a', { href: `/${handle}` }, element('b', {}, `@${handle}`)),
    ' · ',
    element('a', { href: permalink }, element('time', { datetime: at }, at.slice(0, 16).replace('T', ' '))),
    element('div', { class: 'text', ...testId('tweetText') }, ...richText(text)),
    element(
      'button',
      { 'aria-label': `${replies} ${labels.replies}. ${labels.reply}`, ...testId('reply') },
      `↩ ${replies}`,
    ),
  );
}

/** Links are cut short and emoji become images, so a post does not read back as it was typed. */
function richText(text: string): (Node | string)[] {
  return text.split(/(https?:\/\/\S+|\p{Extended_Pictographic}\uFE0F?)/u).map((part, index) => {
    if (index % 2 === 0) return part;
    if (!part.startsWith('http')) return emoji(part);
    const address = part.replace(/^https?:\/\//, '');
    const shown = address.length > SHOWN_LINK_LENGTH ? `${address.slice(0, SHOWN_LINK_LENGTH)}…` : address;
    return element('a', { href: part }, shown);
  });
}

function emoji(character: string): HTMLElement {
  const picture = `<svg xmlns="http://www.w3.org/2000/svg" width="18" height="18"><text y="15">${character}</text></svg>`;
  return element('img', { alt: character, src: `data:image/svg+xml,${encodeURIComponent(picture)}` });
}
