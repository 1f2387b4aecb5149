import type { OneTarget } from '../../project/chrome/locate.ts';
import { ancestorsOf, isVisible } from '../../project/chrome/page-reader/elements.ts';
import { isControl } from '../../project/chrome/page-reader/roles.ts';
import { type Listeners, targetOf } from './channel.ts';

/* Notices the controls that show only while the mouse is over something, as a menu's items or a row's buttons do. */

const CONTROLS = 'a, button, [role^=menuitem], [role=button]';
const LOOK_EVERY_MS = 150;
/** What appears this soon after a click or a key is that gesture's doing. */
const AFTER_GESTURE_MS = 400;
/** How far up from the hovered element its menu may hang. */
const MOST_LEVELS = 4;

let hidden = new Set<Element>();
let hovered: Element | undefined;
let gestureAt = Number.NEGATIVE_INFINITY;
const revealers = new WeakMap<Element, { element: Element; target: OneTarget }>();

/** Some menus wait far off the screen. */
function isInSight(element: Element): boolean {
  const { right, bottom } = element.getBoundingClientRect();
  return isVisible(element) && right + window.scrollX > 0 && bottom + window.scrollY > 0;
}

function look(): void {
  const before = hidden;
  hidden = new Set([...document.querySelectorAll(CONTROLS)].filter((control) => !isInSight(control)));
  if (!hovered?.isConnected || performance.now() - gestureAt < AFTER_GESTURE_MS) return;
  const line = [hovered, ...ancestorsOf(hovered)].slice(0, MOST_LEVELS + 1);
  const element = line.find(isControl) ?? hovered;
  const area = line.findLast((outer) => !outer.matches('html, body'));
  const shown = [...before].filter((one) => !hidden.has(one) && area?.contains(one) && !before.has(element));
  const target = shown.length > 0 && targetOf(element);
  if (target) for (const control of shown) revealers.set(control, { element, target });
}

let next: ReturnType<typeof setTimeout> | undefined;
function lookSoon(looksLeft = 3): void {
  clearTimeout(next);
  if (looksLeft === 0) return;
  next = setTimeout(() => {
    look();
    lookSoon(looksLeft - 1);
  }, LOOK_EVERY_MS);
}

function noteGesture(): void {
  gestureAt = performance.now();
  lookSoon();
}

let lookedAt = 0;
export const hoverListeners: Listeners = {
  pointerover: (_, aim) => {
    // The mouse may pass from a menu's heading to its item before the timer.
    if (aim.closest(CONTROLS) === null || !hidden.has(aim.closest(CONTROLS) as Element)) hovered = aim;
    if (performance.now() - lookedAt > LOOK_EVERY_MS || hovered !== aim) look();
    lookedAt = performance.now();
    lookSoon();
  },
  pointerup: noteGesture,
  keyup: noteGesture,
};

/** What to move the mouse over, in order, for this control to show. */
export function hoversFor(control: Element, levelsLeft = 3): OneTarget[] {
  const revealer = revealers.get(control);
  return revealer && levelsLeft > 0 ? [...hoversFor(revealer.element, levelsLeft - 1), revealer.target] : [];
}
