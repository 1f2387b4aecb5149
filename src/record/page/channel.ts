import type { OneTarget } from '../../project/chrome/locate.ts';
import type { Remembered } from '../../project/chrome/page-reader/fingerprint.ts';
import { type Naming, nameElement } from '../../project/chrome/page-reader/name-element.ts';
import type { Hindsight, Message, PageGesture, View } from '../messages.ts';

/** Chrome defines this in the recorder's isolated world alone, so the page's scripts cannot call it. */
declare function tellPawl(json: string): void;

export const view: View = { lines: [], knownTexts: [] };

export const tell = (message: Message) => tellPawl(JSON.stringify(message));
export const report = (gesture: PageGesture, element?: Remembered | null) =>
  tell({ kind: 'gesture', gesture, element });
export const reportUnrecorded = (what: string) => report({ verb: 'unrecorded', what });
export const reconsider = (was: Hindsight) => tell({ kind: 'hindsight', was });

export const targetOf = (element: Element, naming?: Naming): OneTarget =>
  nameElement(element, { asSelector: window !== window.top, knownTexts: view.knownTexts, ...naming });

/** The element that an event was aimed at, also inside a shadow root. */
export const aimOf = (event: Event) => event.composedPath().find((node) => node instanceof Element);

export type Listeners = { [Type in keyof WindowEventMap]?: (event: WindowEventMap[Type], aim: Element) => void };

let lastAim: Element | undefined;

export function noteAim(aim: Element): void {
  lastAim = aim;
}

/** A script's `click()` or `execCommand` also makes an `input` event that the browser vouches for. */
export const isUsersDoing = (element: Element) =>
  lastAim !== undefined && (element.contains(lastAim) || lastAim.closest('label')?.control === element);
