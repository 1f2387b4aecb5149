// The recorder's code in each frame. scripts/build-page-scripts.js bundles it, and it runs in an isolated world.
import { listAround } from '../../project/chrome/page-reader/lists.ts';
import type { View } from '../messages.ts';
import { aimOf, type Listeners, noteAim, report, targetOf, tell, view } from './channel.ts';
import { watchPasswordFields } from './fields.ts';
import { hoverListeners } from './hover-menus.ts';
import { clickableAt, pointingListeners, watchFileInput } from './pointing.ts';
import { endGesture } from './scene.ts';
import { drawToolbar, isToolbar, pressToolbar } from './toolbar.ts';
import { endSpell, typingListeners } from './typing.ts';

export { nameFrame } from '../../project/chrome/page-reader/name-element.ts';
export { chosenFiles, watchFileInput } from './pointing.ts';
export { newSigns } from './scene.ts';

export function show({ picking, notice, ...rest }: View): void {
  Object.assign(view, { picking, notice }, rest);
  drawToolbar();
}

const ALL: Listeners[] = [hoverListeners, typingListeners, pointingListeners];
const MOUSE_EVENTS = ['pointerdown', 'pointerup', 'mousedown', 'mouseup', 'click', 'dblclick'];

function hear(event: Event): void {
  const aim = aimOf(event);
  // An event that a script has made is none of the user's.
  if (!event.isTrusted || !aim) return;
  if (MOUSE_EVENTS.includes(event.type) && (view.picking || isToolbar(aim))) {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.type !== 'pointerup') return;
    endSpell();
    endGesture();
    // pawl may end the picking as soon as it hears, and the page must not get the `click` that is still to come.
    setTimeout(() => (isToolbar(aim) ? pressToolbar(event as MouseEvent) : pick(aim)));
  } else if (!isToolbar(aim)) {
    if (event.type === 'pointerdown' || event.type === 'keydown') noteAim(aim);
    if (aim instanceof HTMLInputElement && aim.type === 'file') watchFileInput(aim);
    for (const listeners of ALL) listeners[event.type as keyof Listeners]?.(event as never, aim);
  }
}

function pick(aim: Element): void {
  const list = view.picking === 'list' && listAround(aim);
  if (list) report({ verb: 'extract', target: list.extract, fields: list.fields, more: list.more });
  else if (view.picking === 'next') tell({ kind: 'next-control', target: targetOf(clickableAt(aim)) });
  else tell({ kind: 'say', text: 'That is no part of a list. Press Extract, and click a row or a card.' });
}

function listen(): void {
  const types = new Set([...MOUSE_EVENTS, ...ALL.flatMap(Object.keys)]);
  for (const type of types) window.addEventListener(type, hear, { capture: true });
}

listen();
watchPasswordFields();
// `document.open()`, with which editors fill their frames, drops every listener.
new MutationObserver(listen).observe(document, { childList: true });
window.addEventListener('DOMContentLoaded', drawToolbar);
