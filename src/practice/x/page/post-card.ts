import { element } from '../../dom.ts';
import type { ShownPost } from '../page-data.ts';
import { labels, testId } from './settings.ts';

const SHOWN_LINK_LENGTH = 22;

/** Of its links to the post, only the timestamp is the permalink. */
export function postCard({ id, handle, text, at, imageUrl, replies }: ShownPost): HTMLElement {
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
