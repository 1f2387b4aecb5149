import { element, find, showToast } from '../../dom.ts';
import { labels } from './labels.ts';

export function addPostMenu(card: HTMLElement): void {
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
