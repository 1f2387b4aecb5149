import { inPage, type Matches } from '../../project/chrome/in-page.ts';
import { wholeOf } from '../../project/chrome/locate.ts';
import type { Action } from './action.ts';
import { findElement } from './find-element.ts';
import type { RunningAction } from './running-action.ts';

/** `past` goes on until the last of the given elements is at the top, and at least as far as `down`. */
type Move = number | 'top' | 'bottom' | 'up' | 'down' | 'past';

export async function scroll(running: RunningAction, { scroll: to }: Action<'scroll'>): Promise<void> {
  if (typeof to === 'number' || to === 'top' || to === 'bottom' || to === 'up' || to === 'down') {
    await scrollAround(wholeOf(running.page.mainFrame()), to);
  } else {
    await (await findElement(running, to)).first.scrollIntoViewIfNeeded(running.limits);
  }
}

/**
 * Scrolls the pane that the last of `elements` lies in: else the page, or in an app whose page does not scroll,
 * the pane in the middle of the window. Yields whether it moved.
 */
export function scrollAround(elements: Matches, move: Move): Promise<boolean> {
  return inPage(
    elements,
    (matches, move) => {
      const page = document.scrollingElement ?? document.documentElement;
      const last = matches.at(-1);
      const isInside = last && last !== document.documentElement;
      const pageScrolls = page.scrollHeight > page.clientHeight;
      let pane = isInside
        ? last.parentElement
        : pageScrolls
          ? null
          : document.elementFromPoint(innerWidth / 2, innerHeight / 2);
      while (pane && !(pane.scrollHeight > pane.clientHeight && /auto|scroll/.test(getComputedStyle(pane).overflowY))) {
        pane = pane.parentElement;
      }
      if (!pane || (pane === document.body && pageScrolls)) pane = page;

      const screen = pane.clientHeight * 0.8;
      const paneTop = pane === page ? 0 : pane.getBoundingClientRect().top;
      const past = Math.max(screen, (last?.getBoundingClientRect().top ?? 0) - paneTop);
      const distances = { top: -pane.scrollHeight, bottom: pane.scrollHeight, up: -screen, down: screen, past };
      const before = pane.scrollTop;
      pane.scrollBy({ top: typeof move === 'number' ? move : distances[move], behavior: 'instant' });
      return pane.scrollTop !== before;
    },
    move,
  );
}
