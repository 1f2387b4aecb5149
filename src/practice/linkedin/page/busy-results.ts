import { find } from '../../dom.ts';
import { addPostMenu } from './post-menu.ts';

/** The rest of the results come with a scroll. Once a link has been copied, the last of them moves to the top. */
export function loadOnScroll(later: HTMLTemplateElement): void {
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
