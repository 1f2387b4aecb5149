import { element, find, showToast } from '../../dom.ts';
import { LABELS } from '../labels.ts';
import { addCommentBox } from './comment-box.ts';

const labels = find('main').lang === 'de' ? LABELS.de : LABELS.en;

for (const card of document.querySelectorAll<HTMLElement>('.post')) {
  addPostMenu(card);
  const form = card.querySelector('.comment-box');
  if (form) addCommentBox(card, form, labels);
}

const later = document.querySelector<HTMLTemplateElement>('.later template');
if (later) loadOnScroll(later);

function addPostMenu(card: HTMLElement): void {
  const button = find('.menu', card);
  const item = element('div', { role: 'menuitem' }, labels.copyLink);
  const menu = element('div', { role: 'menu', class: 'card' }, item);

  function setOpen(open: boolean) {
    button.ariaExpanded = String(open);
    if (open) button.after(menu);
    else menu.remove();
  }

  button.addEventListener('click', () => setOpen(!menu.isConnected));
  item.addEventListener('click', async () => {
    setOpen(false);
    const link = `${location.origin}${atob(card.dataset.share ?? '')}?utm_source=share&rcm=${Date.now()}`;
    // The toast shows even if the browser refuses the write, which leaves the clipboard stale.
    await navigator.clipboard.writeText(link).catch(() => {});
    const close = element('button', {}, labels.close);
    close.addEventListener('click', () => close.parentElement?.remove());
    showToast({}, `${labels.copied} `, close);
  });
}

/** The rest of the results come with a scroll. Once a link has been copied, the last of them moves to the top. */
function loadOnScroll(later: HTMLTemplateElement): void {
  const list = find('[data-component-type="LazyColumn"]');
  const cards = [...later.content.querySelectorAll<HTMLElement>('.post')];
  const load = () => {
    find('.later').replaceWith(...cards);
    for (const card of cards) addPostMenu(card);
  };
  addEventListener('scroll', load, { once: true });
  list.addEventListener('click', ({ target }) => {
    const last = cards.at(-1);
    if (last && target instanceof Element && target.role === 'menuitem') list.prepend(last);
  });
}
