import { element } from '../../dom.ts';
import type { ShownPost } from '../page-data.ts';
import { postCard } from './post-card.ts';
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
